# The library never warns, so filters have no effect.

__attrs__ = [_attr.stand_in]


def simplefilter(action, category=None, lineno=0, append=False):
    if action == "error":
        raise UnsupportedError("turning warnings into errors is not supported; test with np.isfinite")


def filterwarnings(action, message="", category=None, module="", lineno=0, append=False):
    simplefilter(action)


class catch_warnings:
    def __new__(cls):
        return _make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass
