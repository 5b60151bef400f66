# Helpers that the `offload` pass calls before, inside and after the kernel for a `prange` loop.

# Enough threads to fill the largest GPU. The number is the same for every device, so that float sums are too.
_MAX_THREADS = 1 << 18


# The number of threads for a loop. It is 1 if a thread's counter could overflow when it steps past the end.
def count_threads(start, stop):
    if stop <= start or _overflows("sub", stop, start) or _overflows("add", stop, _MAX_THREADS):
        return 1
    return min(stop - start, _MAX_THREADS)


# The start, stop and step of this thread's iterations.
def share_of(start, stop, threads, in_order: Literal):
    thread = grid(1)
    if thread >= threads:
        return start, start, 1
    if not in_order or threads == 1:
        return start + thread, stop, threads
    each, spare = _op("div", stop - start, threads), _op("rem", stop - start, threads)
    first = start + thread * each + min(thread, spare)
    return first, first + each + (thread < spare), 1


def keep_totals(slots, threads, totals):
    if grid(1) < threads:
        _put(slots, grid(1), totals)


# Merges a partial result into a total. `operation` names an instruction, where "lt" means minimum and "gt" maximum.
def _combine(operation: Literal, total, part):
    if operation in ("lt", "gt"):
        return part if _op(operation, part, total) else total
    if operation == "checked add":
        _guard(not _overflows("add", total, part), UnsupportedError, "the sum does not fit in 64 bits")
        return _op("add", total, part)
    return _op(operation, total, part)


def merge_totals(operations, initial, slots, count):
    kind = _type_of(initial)
    while count > 1:
        merged = _slots(_groups(count, _FAN_IN), kind)
        _launch_on_grid(_groups(count, _FAN_IN), merge_neighbours, operations, kind, slots, count, merged)
        slots, count = merged, _groups(count, _FAN_IN)
    return _map(_combine, operations, initial, _get(slots, 0, kind))


def merge_neighbours(operations, kind, slots, count, merged):
    start = grid(1) * _FAN_IN
    if start < count:
        totals = _get(slots, start, kind)
        for position in range(start + 1, min(start + _FAN_IN, count)):
            totals = _map(_combine, operations, totals, _get(slots, position, kind))
        _put(merged, grid(1), totals)
