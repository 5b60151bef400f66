# The library's routines as kernels, for code under a device's target. Each host function is followed by its kernels.

from _offload import _blank, _groups, _unravel
from numba.cuda import grid
from numpy import _bisect

# A thread of a matrix product computes a square of this side, so that it uses each number that it loads several times.
_TILE = 4
# The terms that a thread of a scan takes.
_RUN = 32


# These only compute positions that are in range, and the host need not wait for a kernel that cannot fail.
def _unchecked_kernels(function):
    return _decorate(function, "plain", True, False, False, True)


# Multiplies two stacks of matrices that have the same leading axes.
@_unchecked_kernels
def multiply_stacks(a, b):
    product = _blank((*a.shape[:-1], b.shape[-1]), _dtype(a))
    tiles = (*a.shape[:-2], _groups(a.shape[-2], _TILE), _groups(b.shape[-1], _TILE))
    _launch_on_grid(_product(tiles), matmul, a, b, tiles, product)
    return product


def matmul(a, b, tiles, product):
    if grid(1) < _product(tiles):
        place = _unravel(grid(1), tiles)
        matrix = (*place[:-2], ...)
        _multiply_tile(a[matrix], b[matrix], place[-2] * _TILE, place[-1], tiles[-1], product[matrix])


# A tile's columns are `gap` apart, so that adjacent threads use adjacent elements.
def _multiply_tile(a, b, top, left, gap, product):
    rows = _map(lambda step: min(top + step, len(a) - 1), _indices(_TILE))
    columns = _map(lambda step: min(left + step * gap, b.shape[1] - 1), _indices(_TILE))
    totals = _repeated(_TILE, _repeated(_TILE, _multiply_add(*_repeated(3, _zeroed(_dtype(a))))))
    for k in range(len(b)):
        totals = _add_outer(totals, _items(a[:, k], rows), _items(b[k], columns))
    _map(lambda step, sums: _store_row(product, top + step, left, gap, sums), _indices(_TILE), totals)


def _items(vector, positions):
    return _map(lambda position: vector[position], positions)


def _multiply_add(x, y, total):
    return _op("mul_add", x, y, total) if _is_float(x) else x * y + total


def _add_outer(totals, xs, ys):
    return _map(lambda sums, x: _map(lambda total, y: _multiply_add(x, y, total), sums, ys), totals, xs)


def _store_row(product, i, first, gap, sums):
    def store(step, total):
        if i < len(product) and first + step * gap < product.shape[1]:
            product[i, first + step * gap] = total

    _map(store, _indices(_TILE), sums)


# Replaces each lane along the last axis by its running totals, with one thread for each lane.
@_unchecked_kernels
def accumulate_lanes(combine, lanes):
    _launch_on_grid(_product(lanes.shape[:-1]), accumulate, combine, lanes)


def accumulate(combine, lanes):
    if grid(1) < _product(lanes.shape[:-1]):
        _scan(combine, lanes[(*_unravel(grid(1), lanes.shape[:-1]), ...)])


def _scan(combine, lane):
    for i in range(1, len(lane)):
        lane[i] = combine(lane[i - 1], lane[i])


# As `accumulate_lanes`, but many threads share a lane, which regroups its terms. Each round scans runs of the last
# items of the round before, and the rounds then pass their totals back in the opposite order.
@_unchecked_kernels
def scan_lanes(combine, lanes):
    step, length = 1, lanes.shape[-1]
    while step < length:
        runs = (*lanes.shape[:-1], _groups(length // step, _RUN))
        _launch_on_grid(_product(runs), scan_runs, combine, lanes[..., step - 1 :: step], runs)
        step *= _RUN
    while step > _RUN:
        step //= _RUN
        ends = lanes[..., step // _RUN - 1 :: step // _RUN]
        _launch_on_grid(ends.size, carry_totals, combine, ends)


def scan_runs(combine, lanes, runs):
    if grid(1) < _product(runs):
        place = _unravel(grid(1), runs)
        _scan(combine, lanes[(*place[:-1], ...)][place[-1] * _RUN : (place[-1] + 1) * _RUN])


# The last item of each whole run is complete already.
def carry_totals(combine, lanes):
    if grid(1) < lanes.size:
        place = _unravel(grid(1), lanes.shape)
        lane, i = lanes[(*place[:-1], ...)], place[-1]
        if i >= _RUN and i % _RUN != _RUN - 1:
            lane[i] = combine(lane[i - i % _RUN - 1], lane[i])


# Sorts each row of a contiguous array of keys, stably. With `wants_order`, it returns their positions instead.
@_unchecked_kernels
def sort_rows(keys, wants_order: Literal):
    rows, spare = (
        keys.reshape(_product(keys.shape[:-1]), keys.shape[-1]),
        _blank((_product(keys.shape[:-1]), keys.shape[-1]), uint64),
    )
    order, spare_order = (_blank(rows.shape, uint64), _blank(rows.shape, uint64)) if wants_order else (None, None)
    width = 1
    while width < rows.shape[1] or width == 1:
        _launch_on_grid(rows.size, merge_runs, rows, order, width, spare, spare_order)
        rows, spare, order, spare_order, width = spare, rows, spare_order, order, 2 * width
    return (order if wants_order else rows).reshape(keys.shape)


# Each thread finds its key's place by searching the neighbouring sorted run.
def merge_runs(rows, order, width, merged, merged_order):
    if grid(1) >= rows.size:
        return
    row, i = _unravel(grid(1), rows.shape)
    own = i & -width
    other = own ^ width
    place = min(own, other) + i - own + _bisect(rows[row, other : other + width], rows[row, i], other < own)
    merged[row, place] = rows[row, i]
    if order is not None:
        merged_order[row, place] = _cast(i, uint64) if width == 1 else order[row, i]


# Adds one to a count for each value: that of its bin, or without `edges` the one that it is the index of.
@_unchecked_kernels
def count_values(values, edges, counts):
    _launch_on_grid(len(values), histogram, values, edges, counts)


def histogram(values, edges, counts):
    if grid(1) < len(values):
        value = values[grid(1)]
        if edges is None:
            _atomic("add", _element(counts, (_cast(value, int),)), 1)
        elif edges[0] <= value <= edges[-1]:
            _atomic("add", _element(counts, (min(_bisect(edges, value, True), len(counts)) - 1,)), 1)
