# Barriers, fences and warp-level operations.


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


def match_any_sync(mask, value):
    if not _is_real(value):
        raise TypeError(f"a match compares real numbers, not {_name_of_type(value)}")
    if _size_of(type(value)) == 8:
        return _cast(_nvvm("match.any.sync.i64", int32, _word(mask), _bitcast(value, int)), uint32)
    bits = _bitcast(value, int32) if _is_float(value) else _word(value)
    return _cast(_nvvm("match.any.sync.i32", int32, _word(mask), bits), uint32)


def match_all_sync(mask, value):
    members = ballot_sync(mask, True)
    agree = match_any_sync(mask, value) == members
    return _cast(members if agree else 0, uint32), agree


def nanosleep(ns):
    _nvvm("nanosleep", None, _word(ns))


# Shuffles a value, 32 bits at a time as the hardware requires. `limit` is the last valid source lane, or the first for
# "up".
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
    spare = 64 - 8 * _size_of(type(_bits(x)))
    return _like(_op("shr", _nvvm("llvm.bitreverse.i64", uint64, _cast(x, uint64)), _cast(spare, uint64)), x)


def fma(a, b, c):
    if isinstance(a, float32) and isinstance(b, float32) and isinstance(c, float32):
        return _nvvm("llvm.fma.f32", float32, a, b, c)
    return _nvvm("llvm.fma.f64", float, float(a), float(b), float(c))


def cbrt(a):
    return _rt.cbrtf(a) if isinstance(a, float32) else _rt.cbrt(float(a))


def selp(predicate, if_true, if_false):
    return if_true if predicate else if_false
