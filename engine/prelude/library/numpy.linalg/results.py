# The named tuples that the factorisations return.


class _Result(_AnyTuple):
    def _as_tuple(self):
        return _field(self, 0)

    def __len__(self):
        return len(self._as_tuple())

    def __getitem__(self, index: Literal):
        return self._as_tuple()[index]

    def __repr__(self):
        fields = _map(lambda name, item: f"{name}={item!r}", self._names, self._as_tuple())
        return f"{type(self).__name__}({', '.join(fields)})"


def _item(index: Literal):
    return property(lambda result: result[index])


class SlogdetResult(_Result):
    _names = ("sign", "logabsdet")
    sign = _item(0)
    logabsdet = _item(1)


class QRResult(_Result):
    _names = ("Q", "R")
    Q = _item(0)
    R = _item(1)


class EighResult(_Result):
    _names = ("eigenvalues", "eigenvectors")
    eigenvalues = _item(0)
    eigenvectors = _item(1)


class EigResult(EighResult):
    pass


class SVDResult(_Result):
    _names = ("U", "S", "Vh")
    U = _item(0)
    S = _item(1)
    Vh = _item(2)
