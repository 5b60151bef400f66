# Several element-wise operations in one kernel, in which a team of adjacent threads takes a row through all of them.
#
# A stage describes one operation, as `(way, formula, destination or shape, operands, details)`. A part is a stage as
# the kernel takes it: `(way, formulas, out, streams)`, where all the arrays have the stage's shape.

# With fewer rows than this, a warp for each would leave most of a GPU idle, which matters if they are long.
_MANY_ROWS = 1024
_LONG_ROW = 1 << 14


def run_stages(stages, ndim: Literal):
    if ndim > 1:
        parts = _map(_part, stages, _repeated(len(stages), _static(ndim)))
        shape = parts[0][2].shape[:-1]
        rows, longest = _product(shape), max(_map(lambda part: part[2].shape[-1], parts))
        is_worthwhile = rows >= _MANY_ROWS or rows > 0 and longest <= _LONG_ROW
        if is_worthwhile and _all(_map(_works_on_rows, stages, parts)) and _keep_to_rows(parts, shape):
            width = _WARP if longest > 64 else 8
            # The inputs are an argument of their own, so that they are seen not to be written.
            jobs, streams = (
                _map(lambda part: (_static(part[0]), part[1], part[2]), parts),
                _map(lambda part: part[3], parts),
            )
            _launch_on_grid(rows * width, along_rows, jobs, streams, shape, width)
            return
    _map(_run_alone, stages)


def _run_alone(stage):
    if stage[0] == "map":
        _fill_apart(stage[1], stage[2], _streams(stage[3], stage[2].shape))
    elif stage[0] == "assign":
        assign_on_grid(stage[1], stage[4][0], stage[2], stage[3])
    else:
        sum_on_grid(stage[1], stage[4][0], stage[2], stage[4][1], stage[4][2], stage[3])


def _part(stage, ndim: Literal):
    if stage[0] == "sum":
        shape, element, totals = stage[2], stage[4][0], stage[4][2]
        out = _array(element, "A", False, totals[0], totals[1], shape, (*_dense(shape[:-1], _size_of(element)), 0))
    else:
        out = stage[2]
    out, streams = _with_axes(out, ndim), _streams(stage[3], out.shape)
    streams = _map(_with_axes, streams, _repeated(len(streams), _static(ndim)))
    if stage[0] == "assign" and len(stage[4]) > 1 and _is_integer(_zeroed(_dtype(out))):
        # The order in which integers are merged does not show.
        if stage[4][3] in _ASSOCIATIVE or stage[4][3] in _BITS:
            return _static("fold"), (_static(stage[1]), _static(stage[4][1]), _static(stage[4][2])), out, streams
    return _static(stage[0]), (_static(stage[1]),), out, streams


# Gives an array that has one value for each row a last axis of length one.
def _with_axes(x, ndim: Literal):
    return x._view((*x.shape, 1), (*x.strides, 0)) if _is_array(x) and x.ndim < ndim else x


# The strides of rows of `size` bytes that follow each other.
def _dense(shape, size):
    return () if len(shape) == 0 else (*_dense(shape[:-1], size * shape[-1]), size)


# Whether a stage stores to dense rows, and its threads can do so in any order.
def _works_on_rows(stage, part):
    out = part[2]
    length, stride = out.shape[-1], out.strides[-1]
    size = out.itemsize * (length if stride else 1)
    if length == 0 or length > 1 and stride not in (0, out.itemsize):
        return False
    if stage[0] == "sum" and (len(stage[2]) < out.ndim or stage[4][1] != length):
        return False
    is_dense = _row_steps(out) == _row_steps(out._view(out.shape, (*_dense(out.shape[:-1], size), stride)))
    return is_dense and not (stage[0] == "assign" and _any_clashes(out, part[3]))


def _row_steps(a):
    return _map(lambda length, stride: 0 if length == 1 else stride, a.shape[:-1], a.strides[:-1])


def _row(x, index):
    if not _is_array(x):
        return x
    first = _element(x, (*index, 0))
    return _array(_dtype(x), "A", False, _field(x, 0), first, x.shape[-1:], x.strides[-1:])


def _footprint(a):
    return _bounds(a), _bounds(_row(a, _repeated(a.ndim - 1, 0))), _row_steps(a)


# Whether all parts have these rows, and each row of what one stores is accessed only for that row.
def _keep_to_rows(parts, shape):
    if not _all(_map(lambda part: part[2].shape[:-1] == shape, parts)):
        return False
    stored = _map(lambda part: _footprint(part[2]), parts)
    streams = _fold(lambda streams, part: (*streams, *part[3]), parts, ())
    accessed = _fold(lambda accessed, x: (*accessed, _footprint(x)) if _is_array(x) else accessed, streams, stored)
    for whole, row, steps in stored:
        for other_whole, other_row, other_steps in accessed:
            is_apart = whole[1] <= other_whole[0] or other_whole[1] <= whole[0]
            if not is_apart and (steps != other_steps or other_row[0] < row[0] or row[1] < other_row[1]):
                return False
    return True


# Threads beyond the last row compute it again and store nothing, since shuffles need the whole warp.
def along_rows(jobs, streams, shape, width):
    number, lane, rows = _op("div", grid(1), width), grid(1) & width - 1, _product(shape)
    if number - _op("div", grid(1) & _WARP - 1, width) < rows:
        team = _unravel(min(number, rows - 1), shape), lane, width, number < rows
        _map(_run_part, jobs, streams, _repeated(len(jobs), team))


def _run_part(part, streams, team):
    index, lane, width, is_needed = team
    out, streams = _row(part[2], index), _map(_row, streams, _repeated(len(streams), index))
    accumulates = out.strides[0] == 0 and len(out) > 1
    if part[0] == "sum":
        _store_total(out, _sum_row(part[1][0], out, streams, lane, width), lane == 0 and is_needed)
    elif part[0] == "fold" and accumulates:
        total = _fold_row(part[1][1], part[1][2], out, streams, lane, width)
        if lane == 0 and is_needed:
            _store_total(out, _formula(part[1][2], (_item(out, (0,)), total)), True)
    elif is_needed and (lane == 0 or not accumulates):
        position = lane
        while position < len(out):
            _store(_element(out, (position,)), _value_at(part[1][0], streams, (position,)), "array")
            position += 1 if accumulates else width
    syncwarp()


def _store_total(out, total, is_due):
    if is_due:
        _store(_element(out, (0,)), total, "array")


def _fold_row(element: Literal, combine: Literal, out, streams, lane, width):
    total, position = _value_at(element, streams, (min(lane, len(out) - 1),)), lane + width
    while position < len(out):
        total, position = _formula(combine, (total, _value_at(element, streams, (position,)))), position + width
    distance = 1
    while distance < width:
        other = _across(total, distance)
        if lane ^ distance < len(out):
            total = _formula(combine, (total, other))
        distance *= 2
    return total


# A row's pairwise sum. The team adds several leaves at a time, and thread `level` keeps the sum of the last subtree of
# that height until its right neighbour is done. Only a whole warp has rows that long.
def _sum_row(formula: Literal, out, streams, lane, width):
    zero = _zeroed(_dtype(out))
    lanes, nothing = _lane_count(zero), _reinterpret(-zero, _dtype(out))
    leaves, at_once = _leaf_count(len(out), lanes), _op("div", width, lanes)
    total = waiting = nothing
    for batch in range(_groups(leaves, at_once)):
        number = batch * at_once + _op("div", lane, lanes)
        start, count = _leaf(number, leaves, len(out), lanes) if number < leaves else (0, 0)
        rest = start + (count & -lanes)
        total = _add_terms(formula, out.shape, streams, nothing, start + (lane & lanes - 1), rest, lanes)
        total = _add_terms(formula, out.shape, streams, _add_neighbours(total, lanes), rest, start + count, 1)
        total, level = _add_neighbours(total, width, lanes), 0
        while batch >> level & 1:
            total, level = _plus(_across(waiting, level, "idx"), total), level + 1
        if lane == level:
            waiting = total
    return _plus(zero, total)
