class TextIOWrapper:
    _is_error: bool

    @_attr.stand_in
    def write(self, text, /):
        if not isinstance(text, str):
            raise TypeError(_paraphrase(f"write() argument must be str, not {_name_of_type(text)}"))
        _rt.write(text, self._is_error)
        return len(text)

    def writelines(self, lines, /):
        for line in lines:
            self.write(line)

    # Nothing to do: the library does not buffer output.
    @_attr.stand_in
    def flush(self):
        pass


class _FloatInfo:
    max: float
    min: float
    epsilon: float
    dig: int
    mant_dig: int


stdout = TextIOWrapper(False)
stderr = TextIOWrapper(True)
maxsize = 2**63 - 1
maxunicode = 0x10FFFF
float_info = _FloatInfo(1.7976931348623157e308, 2.2250738585072014e-308, 2.220446049250313e-16, 15, 53)


# The session stores the list, since programs may modify it to remove their options.
@property
@_attr.stand_in
def argv():
    if not _rt.has_arguments():
        arguments = _new_list(list[str], 0)
        for index in range(_rt.argument_count()):
            arguments.append(_rt.argument(index))
        _rt.keep_arguments(arguments)
    return _reinterpret(_rt.kept_arguments(), list[str])


def exit(status=None, /):
    if status is None:
        raise SystemExit
    raise SystemExit(int(status) if isinstance(status, bool) and not _is_speculative() else status)


# The limit is ignored. Recursion is bounded by the stack's size, which allows far more than Python's limit.
@_attr.stand_in
def setrecursionlimit(limit, /):
    _guard(_index(limit) > 0, ValueError, "recursion limit must be greater or equal than 1")
