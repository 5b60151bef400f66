__attrs__ = [_attr.array_function, _attr.builtins_first]
