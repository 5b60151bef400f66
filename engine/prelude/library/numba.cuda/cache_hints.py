# Loads and stores of global memory that tell the caches how the value will be used.


def _place(array, index):
    if isinstance(array, _Pointer):
        return _place(array._item(index), ())
    if not isinstance(array, ndarray) or not (_is_real(_zeroed(_dtype(array))) or _holds_halves(array)):
        raise TypeError(f"a cache hint needs an array of real numbers, not {_name_of_type(array)}")
    element = array[(*_as_shape(index), ...)]
    if element.ndim != 0:
        raise TypeError("a cache hint needs an index for each of the array's dimensions")
    return _field(element, 1), _dtype(array)


# The unsigned type of a register that holds an element, and its constraint in inline assembly.
def _register_for(element):
    return (uint16, "h") if _size_of(element) <= 2 else (uint32, "r") if _size_of(element) == 4 else (uint64, "l")


def _hinted(instruction: Literal, hint: Literal, element):
    return "ptx:" + instruction + ".global." + hint + ".b" + _constant_text(8 * _size_of(element))


def _loader(hint: Literal):
    def load(array, i):
        address, element = _place(array, i)
        word, constraint = _register_for(element)
        bits = _nvvm(_hinted("ld", hint, element) + " $0, [$1];|=" + constraint + ",l,~{memory}", word, address)
        return _make(element, bits) if _is_half(_zeroed(element)) else _cast(_from_bits(bits, element), element)

    return _renamed(load, "ld" + hint)


def _from_bits(bits, element):
    return _bitcast(bits, element) if _is_float(_zeroed(element)) else bits


def _storer(hint: Literal):
    def store(array, i, value):
        address, element = _place(array, i)
        word, constraint = _register_for(element)
        value = _as_element(value, element)
        bits = (
            _field(value, 0) if _is_half(value) else _bitcast(value, word) if _is_float(value) else _cast(value, word)
        )
        _nvvm(_hinted("st", hint, element) + " [$0], $1;|l," + constraint + ",~{memory}", None, address, bits)

    return _renamed(store, "st" + hint)


ldca = _loader("ca")
ldcg = _loader("cg")
ldcs = _loader("cs")
ldlu = _loader("lu")
ldcv = _loader("cv")
stcg = _storer("cg")
stcs = _storer("cs")
stwb = _storer("wb")
stwt = _storer("wt")
