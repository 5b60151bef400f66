class int:
    def __new__(cls, value: Literal = 0, /, base=10):
        if isinstance(value, str):
            return _rt.str_to_int(value, base)
        if _is_float(value):
            return _float_to_int(value)
        if not _is_real(value):
            raise TypeError(f"int() argument must be a string or a real number, not '{_name_of_type(value)}'")
        is_unsigned = isinstance(value, uint64) or _same_type(_type_of(value), _unsigned_int)
        return _cast(value, _unsigned_int if is_unsigned else int)

    def __repr__(self):
        return _rt.int_to_str(self) if _same_type(_type_of(self), int) else _rt.uint_to_str(self)

    def __format__(self, spec):
        return _rt.format_int(self, spec) if _same_type(_type_of(self), int) else _rt.format_uint(self, spec)


class bool(int):
    def __new__(cls, value: Literal = False, /):
        return True if value else False

    def __repr__(self):
        return "True" if self else "False"

    def __format__(self, spec):
        return format(int(self), spec) if spec else repr(self)


class float:
    def __new__(cls, value: Literal = 0.0, /):
        if isinstance(value, str):
            if _is_constant(value) and (value == "inf" or value == "-inf"):
                return 1e999 if value == "inf" else -1e999
            return _rt.str_to_float(value)
        if not _is_real(value):
            raise TypeError(f"float() argument must be a string or a real number, not '{_name_of_type(value)}'")
        return _cast(value, float)

    def __repr__(self):
        return _rt.float_to_str(self)

    def __format__(self, spec):
        return _rt.format_float(self, spec)
