__attrs__ = [_attr.array_function]
