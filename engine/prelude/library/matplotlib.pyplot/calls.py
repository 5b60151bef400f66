# Forwards pyplot calls to the session, which owns the figures and binds the arguments.

import numpy as np


# `receiver` is the handle of a figure or axes, or 0 for the current one. Returns two numbers.
def _call(receiver, function, arguments, options, result=int):
    _request("plot.begin", None, function)
    _map(lambda value: _pass("", value), arguments)
    _map(lambda pair: _pass(pair[0], pair[1]), _pairs(options))
    return _request("plot.call", _type_of((result(), result())), receiver)


def _pass(name, value):
    if value is None:
        _request("plot.none", None, name)
    elif isinstance(value, str):
        _request("plot.text", None, name, value)
    elif _is_real(value):
        if name == "label":
            _pass(name, str(value))
        else:
            _request("plot.number", None, name, float(value))
    elif isinstance(value, (Figure, Axes, Artist)):
        _request("plot.handle", None, name, value._handle)
    elif isinstance(value, AxesArray):
        _pass(name, value.flat[-1])
    elif isinstance(value, np.ndarray):
        _pass_array(name, value)
    elif isinstance(value, _ArrayLike):
        raise TypeError("a device array cannot be plotted; call its copy_to_host() first")
    else:
        _pass_items(name, value if isinstance(value, (tuple, list)) else _listed(value))


def _pass_items(name, items):
    for first in items:
        if isinstance(first, str):
            for item in items:
                _request("plot.item", None, str(item))
            _request("plot.texts", None, name)
        else:
            _pass_array(name, np.array(items))
        return
    _pass_array(name, np.zeros(0))


def _pass_array(name, array):
    if np.iscomplexobj(array):
        raise UnsupportedError("plotting complex numbers is not supported; take their real part or their abs()")
    elements, index = _buffer(float, array.size), 0
    for element in array.flat:
        elements[index] = float(element)
        index += 1
    _request("plot.array", None, name, elements, _is_integer(_zeroed(_dtype(array))), array.shape)


# Returns a token that keeps a figure alive after it is closed.
def _hold(handle):
    token = _buffer(int, 1)
    _request("plot.hold", None, token, handle)
    return token


def _figure(receiver, function, arguments, options):
    handle = _call(receiver, function, arguments, options)[0]
    return Figure(handle, _hold(handle))


def _axes(receiver, function, arguments, options):
    handle = _call(receiver, function, arguments, options)[0]
    return Axes(handle, _hold(handle))


def _draw(receiver, function, arguments, options):
    return Artist(_call(receiver, function, arguments, options)[0], function)


def _lines(receiver, function, arguments, options):
    return _Lines(_call(receiver, function, arguments, options)[1])


def _set(receiver, function, arguments, options):
    _call(receiver, function, arguments, options)


def _limits(receiver, function, arguments, options):
    limits = _call(receiver, function, arguments, options, float)
    return np.float64(limits[0]), np.float64(limits[1])


def _keywords(**options):
    return options


def _histogram(receiver, x, bins=10, range=None, density: Literal = False, weights=None, cumulative=False, **options):
    x = np.asarray(x)
    if x.ndim > 1:
        raise UnsupportedError("a histogram of several data sets is not supported; call hist() for each, or ravel()")
    is_number = ~np.isnan(x)
    weights = None if weights is None else np.asarray(weights)[is_number]
    counts, edges = np.histogram(x[is_number], bins, range, density, weights)
    heights, edges = counts.astype(np.float64), edges.astype(np.float64)
    if cumulative < 0:
        raise UnsupportedError("accumulating a histogram from the right is not supported")
    if cumulative:
        heights = np.cumsum(heights * np.diff(edges) if density else heights)
    bars = _draw(receiver, "hist", (edges[:-1], heights, np.diff(edges)), _keywords(align="edge", **options))
    return heights, edges, bars
