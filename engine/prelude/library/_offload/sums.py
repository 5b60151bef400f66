# Float sums on a device, rounded exactly as NumPy's pairwise sums are. NumPy's tree of additions depends only on the
# number of terms: it halves a run until the parts are small enough to be leaves, and adds each leaf in interleaved
# lanes. This code pads the tree to a perfect one with leaves of -0.0, which do not change a sum.

_ROWS_IN_LEAF = 16
_WARP = 32


def _lane_count(zero):
    return 4 if _is_complex(zero) else 8


def _left_half(count, lanes):
    return _op("div", count, 2 * lanes) * lanes


# The number of leaves in the padded tree. Right halves are never the smaller, so they determine its depth.
def _leaf_count(count, lanes):
    leaves = 1
    while count > _ROWS_IN_LEAF * lanes:
        count, leaves = count - _left_half(count, lanes), 2 * leaves
    return leaves


# The index of a leaf's first term, and its number of terms.
def _leaf(number, leaves, count, lanes):
    start, bit = 0, leaves >> 1
    while bit:
        half = _left_half(count, lanes) if count > _ROWS_IN_LEAF * lanes else count
        start, count = (start + half, count - half) if number & bit else (start, half)
        bit >>= 1
    return start, count


def _plus(x, y):
    return _reinterpret(x + y, _type_of(x))


def _add_terms(formula: Literal, shape, streams, total, position, stop, step):
    while position < stop:
        total = _plus(total, _value_at(formula, streams, _unravel(position, shape)))
        position += step
    return total


# Sums each run of `run` terms, and returns the last sum. Unless it is None, `totals` is the owner and address of a
# contiguous array that receives all the sums.
def sum_on_grid(formula: Literal, element, shape, run, totals, operands):
    zero, count = _zeroed(element), _product(shape)
    if count == 0:
        return zero
    runs, leaves = count // run, _leaf_count(run, _lane_count(zero))
    sums, streams = _blank((runs * leaves,), element), _streams(operands, shape)
    _launch_on_grid(len(sums) * _lane_count(zero), sum_leaves, _static(formula), shape, streams, run, leaves, sums)
    while leaves > _WARP:
        partials, leaves = sums, leaves // _WARP
        sums = _blank((runs * leaves,), element)
        _launch_on_grid(len(partials), sum_partials, partials, _WARP, -zero, sums)
    if totals is None:
        last = _blank((runs,), element)
    else:
        last = _array(element, "C", False, totals[0], totals[1], (runs,), (_size_of(element),))
    _launch_on_grid(len(sums), sum_partials, sums, leaves, zero, last)
    return last[-1] if totals is None else zero


# The value of another thread of the warp. `mode` says how `lane` names it.
def _across(value, lane, mode: Literal = "bfly"):
    if _is_complex(value):
        return _make(_type_of(value), _across(_field(value, 0), lane, mode), _across(_field(value, 1), lane, mode))
    return _reinterpret(_shuffle(mode, -1, value, lane, 31), _type_of(value))


# Adds the values of each group of `width` adjacent threads, pairwise, given that each `distance` of them hold one sum
# already. Every thread of the warp must call it.
def _add_neighbours(value, width, distance=1):
    while distance < width:
        value, distance = _plus(value, _across(value, distance)), 2 * distance
    return value


# Each thread sums one lane of one leaf, so that adjacent threads read adjacent terms.
def sum_leaves(formula: Literal, shape, streams, run, leaves, sums):
    thread, nothing = grid(1), _reinterpret(-_zeroed(_dtype(sums)), _dtype(sums))
    lanes = _lane_count(nothing)
    number, lane = _op("div", thread, lanes), thread & lanes - 1
    start, count = _leaf(number, leaves, run, lanes) if number < len(sums) else (0, 0)
    start += _op("div", number, leaves) * run
    rest = start + (count & -lanes)
    total = _add_neighbours(_add_terms(formula, shape, streams, nothing, start + lane, rest, lanes), lanes)
    if lane == 0 and number < len(sums):
        _store(_element(sums, (number,)), _add_terms(formula, shape, streams, total, rest, start + count, 1), "array")


def sum_partials(partials, width, first, sums):
    thread = grid(1)
    total = _add_neighbours(_item(partials, (thread,)) if thread < len(partials) else first, width)
    if thread < len(partials) and thread & width - 1 == 0:
        _store(_element(sums, (_op("div", thread, width),)), _plus(first, total), "array")


# Computes the same pairwise sum of a whole array in one thread. A stack holds the sums of left halves until their right
# halves are done.
def sum_in_thread(formula: Literal, element, shape, operands):
    zero, count, streams = _zeroed(element), _product(shape), _streams(operands, shape)
    lanes, nothing = _lane_count(zero), _reinterpret(-zero, element)
    leaves, waiting, depth = _leaf_count(count, lanes), _spill(_repeated(32, zero)), 0
    for number in range(leaves):
        start, terms = _leaf(number, leaves, count, lanes)
        rest = start + (terms & -lanes)
        for lane in range(lanes):
            total, pairs = _add_terms(formula, shape, streams, nothing, start + lane, rest, lanes), lane
            if lane == lanes - 1:
                pairs += number * lanes
            level = 1
            while True:
                if level == lanes:
                    total = _add_terms(formula, shape, streams, total, rest, start + terms, 1)
                if not pairs & level:
                    break
                depth, level = depth - 1, 2 * level
                total = _plus(_load(_offset(waiting, depth * _size_of(element)), element, "any"), total)
            _store(_offset(waiting, depth * _size_of(element)), total, "any")
            depth += 1
    return _plus(zero, _load(waiting, element, "any"))
