# Records a kernel's errors and printed output in its context, where the host reads them.

from numba.cuda import blockDim, blockIdx, gridDim, threadIdx

# The word offsets of the fields of `ErrorRecord`.
_OWNER = 0
_OPERANDS = 1
_BLOCK = 4
_THREAD = 7
_SITE_COUNT = 10
_SITES = 11
_LOG_USED = 27
_LOG_CAPACITY = 28
_LOG = 29
_ARRIVALS = 30

# The tag of a string in the output log. No scalar kind has this value.
_TEXT = 255


def _word(index):
    return _offset(_context(), 8 * index)


def _set_three(index, x, y, z):
    _store(_word(index), x, "any")
    _store(_word(index + 1), y, "any")
    _store(_word(index + 2), z, "any")


def _flatten(position, size):
    return position.x + size.x * (position.y + size.y * position.z)


class _Triple:
    x: int
    y: int
    z: int


# Reads a special register in a way that LLVM cannot merge with an earlier read, whose value would then hold a register
# throughout the kernel.
def _read_again(name: Literal):
    def read(axis: Literal):
        return _cast(_nvvm("ptx:mov.u32 $0, %" + name + "." + axis + ";|=r,~{memory}", int32), int)

    return _Triple(read("x"), read("y"), read("z"))


# Records a failure. It is called at the failing check, and then at each call site that the failure returns through.
@_attr.reports_device_fault
def report_fault(site, a, b, c):
    thread, block = _read_again("tid"), _read_again("ctaid")
    me = 1 + _flatten(thread, _read_again("ntid")) + 1024 * _flatten(block, _read_again("nctaid"))
    owner = _atomic("cas", _word(_OWNER), 0, me)
    if owner == 0:
        _set_three(_OPERANDS, a, b, c)
        _set_three(_BLOCK, block.x, block.y, block.z)
        _set_three(_THREAD, thread.x, thread.y, thread.z)
    if owner == 0 or owner == me:
        count = _load(_word(_SITE_COUNT), int, "any")
        if count < _LOG_USED - _SITES:
            _store(_word(_SITES + count), site, "any")
            _store(_word(_SITE_COUNT), count + 1, "any")


# The numbers and strings that spell a value.
def pieces_of(value):
    if _class_name(type(value)) == "_Dim3":
        return pieces_of((value.x, value.y, value.z))
    if not isinstance(value, tuple):
        return (value,)
    items = _fold(lambda pieces, item: (*pieces, ", ", *_quoted(item)), value, ())[1:]
    return ("(", *items, ",)" if len(value) == 1 else ")")


def _quoted(item):
    if isinstance(item, str) or isinstance(item, generic) and not _is_numba():
        raise UnsupportedError(f"a device cannot print a {_name_of_type(item)} within a tuple")
    return pieces_of(item)


# Logs the pieces of one `print` contiguously, so that lines from different threads do not mix.
@_attr.prints_on_device
def write(pieces):
    first = _atomic("add", _word(_LOG_USED), 2 * len(pieces))
    _fold(_log, pieces, first)


def _log(at, piece):
    if piece is None:
        piece = "None"
    if _is_half(piece):
        piece = piece._widened()
    if isinstance(piece, str):
        kind, value = _TEXT, _load(piece, int, "frozen")
    elif isinstance(piece, float32):
        kind, value = _scalar_kind(float32), _cast(_bitcast(piece, uint32), int)
    elif _is_float(piece):
        kind, value = _scalar_kind(float), _bitcast(piece, int)
    elif _is_real(piece):
        kind, value = _scalar_kind(_type_of(piece)), _cast(piece, int)
    else:
        raise UnsupportedError(f"a device can print numbers and strings, but not a {_name_of_type(piece)}")
    if at < _load(_word(_LOG_CAPACITY), int, "frozen"):
        entry = _offset(_load(_word(_LOG), _ptr, "frozen"), _op("mul", at, 8))
        _store(entry, kind, "any")
        _store(_offset(entry, 8), value, "any")
    return _op("add", at, 2)
