# Implements the launch syntax `kernel[blocks, threads](...)`.


import numba.cuda as cuda


class function:
    def __getitem__(self, configuration):
        if not _is_kernel(self):
            raise TypeError("'function' object is not subscriptable; only a @cuda.jit kernel can be launched")
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            raise ValueError("a launch takes [blocks, threads], and then perhaps a stream and bytes of shared memory")
        shared_bytes = _index(configuration[3]) if len(configuration) == 4 else 0
        stream = configuration[2] if len(configuration) > 2 else 0
        return _Launcher(self, _launch_configuration(configuration[0], configuration[1], stream, shared_bytes))

    def forall(self, ntasks, tpb=0, stream=0, sharedmem=0):
        _guard(ntasks >= 0, ValueError, "Can't create ForAll with negative task count: {}", ntasks)
        threads = tpb or 128
        return _ForAll(self[(ntasks + threads - 1) // threads, threads, stream, sharedmem], ntasks > 0)

    # Nothing to do, since every launch is compiled for its own argument types.
    def specialize(self, *args):
        return self

    def inspect_asm(self, signature: Literal = None):
        return cuda._described(self, signature)._ptx

    def inspect_llvm(self, signature: Literal = None):
        return cuda._described(self, signature)._llvm

    def get_regs_per_thread(self, signature: Literal = None):
        registers = cuda._described(self, signature)._registers
        _guard(registers > 0, UnsupportedError, "without a GPU, counting registers needs ptxas, which was not found")
        return registers

    def get_shared_mem_per_block(self, signature: Literal = None):
        return cuda._described(self, signature)._shared_bytes

    def get_local_mem_per_thread(self, signature: Literal = None):
        return cuda._described(self, signature)._local_bytes

    def get_const_mem_size(self, signature: Literal = None):
        return cuda._described(self, signature)._constant_bytes

    def get_max_threads_per_block(self, signature: Literal = None):
        return cuda._described(self, signature)._max_threads

    def max_cooperative_grid_blocks(self, blockdim, dynsmemsize=0, signature: Literal = None):
        return cuda._described(self, signature, _product(_three(blockdim)), dynsmemsize)._resident_blocks


class _ForAll:
    _launcher: object
    _has_tasks: bool

    def __call__(self, *arguments):
        if self._has_tasks:
            self._launcher(*arguments)


class _Launcher:
    _kernel: function
    _configuration: tuple

    def __call__(self, *arguments):
        _launch(self._kernel, self._configuration, *arguments)


def _launch_configuration(blocks, threads, stream=0, shared_bytes=0):
    return (*_three(blocks), *_three(threads), shared_bytes, _stream_handle(stream))


# A stream's handle, which is null for the default stream.
def _stream_handle(stream):
    if _class_name(type(stream)) == "Stream":
        return stream._handle
    if not _is_integer(stream) or stream != 0:
        raise TypeError("a stream is made by cuda.stream(), or is 0 for the default one")
    return _zeroed(_ref)


def _three(sizes):
    if not isinstance(sizes, (tuple, vartuple, list)):
        return _index(sizes), 1, 1
    if not 1 <= len(sizes) <= 3:
        raise ValueError("a launch has one, two or three dimensions")
    return _index(sizes[0]), _index(sizes[1]) if len(sizes) > 1 else 1, _index(sizes[2]) if len(sizes) > 2 else 1


# A request for memory that the compiler allocates in the *caller*, so that each call site in a kernel gets its own. The
# call then evaluates to `_use(address)`.
class reservation:
    _space: str
    # The item size, and then the shape.
    _extents: tuple
    _use: function


# An address, which a signature's `CPointer` makes of an int. Nothing says how far it reaches.
class _Pointer:
    _element: type
    _address: int

    def _as_array(self, shape: Shape):
        if not _is_numba():
            raise UnsupportedError("a pointer can be used only under Numba's decorators")
        if self._element is type(None):
            raise TypeError("a void pointer has no items; give carray a dtype")
        strides = _dense_strides(shape, _size_of(self._element))
        return _array(self._element, "C", False, _zeroed(_ref), _cast(self._address, _ptr), shape, strides)

    def _item(self, index):
        return _Pointer(self._element, self._address + _index(index) * _size_of(self._element))._as_array(())

    def __getitem__(self, index):
        return self._item(index)[()]

    def __setitem__(self, index, value):
        self._item(index)[()] = value
