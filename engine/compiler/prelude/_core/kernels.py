# `kernel[blocks, threads](...)`.


class function:
    def __getitem__(self, configuration):
        if not _is_kernel(self):
            raise TypeError("'function' object is not subscriptable; only a @cuda.jit kernel can be launched")
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            raise ValueError("a launch takes [blocks, threads], and then perhaps a stream and bytes of shared memory")
        shared_bytes = _index(configuration[3]) if len(configuration) == 4 else 0
        return _Launcher(self, (*_three(configuration[0]), *_three(configuration[1]), shared_bytes))

    def forall(self, ntasks, tpb=0, stream=0, sharedmem=0):
        threads = tpb or 128
        return self[(ntasks + threads - 1) // threads, threads, stream, sharedmem]


class _Launcher:
    _kernel: function
    _configuration: tuple

    def __call__(self, *arguments):
        _launch(self._kernel, self._configuration, *arguments)


def _three(sizes):
    sizes = _as_shape(sizes)
    if not 1 <= len(sizes) <= 3:
        raise ValueError("a launch has one, two or three dimensions")
    return (*sizes, 1, 1)[:3]


# Memory that the *caller* sets aside, so that each call in a kernel has its own. The call's result is `_use(address)`.
class reservation:
    _space: str
    _bytes: int
    _use: function
