# Barriers, fences, and what the lanes of a warp do together.


def _word(x):
    return _cast(x, int32)


def _register(name: Literal):
    return _nvvm(f"read.ptx.sreg.{name}", int32)


@property
def laneid():
    return _cast(_register("laneid"), int)


def lanemask_lt():
    return _cast(_register("lanemask.lt"), uint32)


def activemask():
    return _cast(_nvvm("activemask", int32), uint32)


def syncthreads():
    _nvvm("barrier.cta.sync.aligned.all", None, _word(0))


def syncthreads_count(predicate):
    return _nvvm("barrier.cta.red.popc.aligned.all", int32, _word(0), bool(predicate))


def syncthreads_and(predicate):
    return _word(_nvvm("barrier.cta.red.and.aligned.all", bool, _word(0), bool(predicate)))


def syncthreads_or(predicate):
    return _word(_nvvm("barrier.cta.red.or.aligned.all", bool, _word(0), bool(predicate)))


def syncwarp(mask=0xFFFFFFFF):
    _nvvm("bar.warp.sync", None, _word(mask))


def threadfence():
    _nvvm("membar.gl", None)


def threadfence_block():
    _nvvm("membar.cta", None)


def threadfence_system():
    _nvvm("membar.sys", None)


def ballot_sync(mask, predicate):
    return _cast(_nvvm("vote.ballot.sync", int32, _word(mask), bool(predicate)), uint32)


def all_sync(mask, predicate):
    return _nvvm("vote.all.sync", bool, _word(mask), bool(predicate))


def any_sync(mask, predicate):
    return _nvvm("vote.any.sync", bool, _word(mask), bool(predicate))


def eq_sync(mask, predicate):
    return _nvvm("vote.uni.sync", bool, _word(mask), bool(predicate))


# The hardware moves 32 bits at a time. `limit` is the last lane that can be a source, or the first when moving up.
def _shuffle(mode: Literal, mask, value, lane, limit):
    if not _is_real(value):
        raise TypeError(f"a shuffle moves a real number, not {_name_of_type(value)}")

    def move(bits):
        return _nvvm(f"shfl.sync.{mode}.i32", int32, _word(mask), _word(bits), _word(lane), _word(limit))

    if _size_of(type(value)) < 8:
        return _bitcast(move(_bitcast(value, int32)), float32) if _is_float(value) else _like(move(value), value)
    bits = _bitcast(value, int)
    return _bitcast(_cast(move(bits >> 32), int) << 32 | _cast(_cast(move(bits), uint32), int), type(value))


def shfl_sync(mask, value, src_lane):
    return _shuffle("idx", mask, value, src_lane, 31)


def shfl_up_sync(mask, value, delta):
    return _shuffle("up", mask, value, delta, 0)


def shfl_down_sync(mask, value, delta):
    return _shuffle("down", mask, value, delta, 31)


def shfl_xor_sync(mask, value, lane_mask):
    return _shuffle("bfly", mask, value, lane_mask, 31)


def _bits(x):
    if not _is_integer(x):
        raise TypeError(f"an integer is needed here, not {_name_of_type(x)}")
    return x


def popc(x):
    return _op("count_ones", _bits(x))


def clz(x):
    return _op("leading_zeros", _bits(x))


def ffs(x):
    return _cast(_op("trailing_zeros", _bits(x)), int) + 1 if x else 0


def brev(x):
    reversed_bits, left = 0, _cast(_bits(x), int)
    for _ in range(8 * _size_of(type(x))):
        reversed_bits, left = reversed_bits << 1 | left & 1, left >> 1
    return _like(reversed_bits, x)


def selp(predicate, if_true, if_false):
    return if_true if predicate else if_false
