# Options for printing, and for floating-point errors.


def set_printoptions(precision=None, threshold=None, edgeitems=None, linewidth=None, suppress=None):
    _map(_set_print_option, _PRINT_OPTIONS, (precision, threshold, edgeitems, linewidth, suppress))


_PRINT_OPTIONS = ("precision", "threshold", "edgeitems", "linewidth", "suppress")


def _set_print_option(name, value):
    if value is not None:
        _rt.set_print_option(name, _cast(value, int))


class printoptions:
    _wanted: tuple
    # The options to restore on exit.
    _saved: ndarray

    def __new__(cls, precision=None, threshold=None, edgeitems=None, linewidth=None, suppress=None):
        return _make(cls, (precision, threshold, edgeitems, linewidth, suppress), empty(len(_PRINT_OPTIONS), int64))

    def __enter__(self):
        self._saved[:] = _map(lambda name: _rt.print_option(name), _PRINT_OPTIONS)
        set_printoptions(*self._wanted)

    def __exit__(self):
        set_printoptions(*_map(lambda i: self._saved[i], _indices(len(_PRINT_OPTIONS))))


def array_str(a, max_line_width=None, precision=None, suppress_small=None):
    with printoptions(precision, linewidth=max_line_width, suppress=suppress_small):
        return str(a)


def array_repr(arr, max_line_width=None, precision=None, suppress_small=None):
    with printoptions(precision, linewidth=max_line_width, suppress=suppress_small):
        return repr(arr)


def array2string(a, max_line_width=None, precision=None, suppress_small=None, *, threshold=None, edgeitems=None):
    with printoptions(precision, threshold, edgeitems, max_line_width, suppress_small):
        return str(a)


# Floating-point errors are always ignored, so this accepts only the settings that do not affect results or control
# flow.
class errstate:
    @_attr.changes_settings
    def __new__(cls, *, all=None, divide=None, over=None, under=None, invalid=None):
        seterr(all, divide, over, under, invalid)
        return _make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass


@_attr.changes_settings
def seterr(all=None, divide=None, over=None, under=None, invalid=None):
    _map(_check_error_action, (all, divide, over, under, invalid))


def _check_error_action(action):
    if action is not None and action != "ignore" and action != "warn":
        raise UnsupportedError(
            f"the action '{action}' on floating-point errors is not supported; test with np.isfinite"
        )
