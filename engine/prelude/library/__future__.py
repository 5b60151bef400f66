# Annotations are never evaluated, and the other features are always on.

annotations = None
absolute_import = None
division = None
print_function = None
unicode_literals = None
