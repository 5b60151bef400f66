# The devices are those that `:device` lists: GPUs first, and then the emulator.


class Device:
    id: int
    name: str
    compute_capability: tuple
    MULTIPROCESSOR_COUNT: int
    MAX_THREADS_PER_BLOCK: int
    MAX_BLOCK_DIM_X: int
    MAX_BLOCK_DIM_Y: int
    MAX_BLOCK_DIM_Z: int
    MAX_GRID_DIM_X: int
    MAX_GRID_DIM_Y: int
    MAX_GRID_DIM_Z: int
    MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: int
    MAX_SHARED_MEMORY_PER_BLOCK: int
    WARP_SIZE: int

    def __repr__(self):
        return f"<CUDA device {self.id} '{self.name}'>"

    def __enter__(self):
        _request("device.query.enter", None, self.id)

    def __exit__(self):
        _request("device.query.leave", None)


def _device(number):
    answer = _request("device.query.describe", _type_of(("", *_repeated(11, 0))), number)
    name, shared_bytes = answer[:2]
    return Device(number, name, answer[2:4], *answer[4:], shared_bytes, min(shared_bytes, 48 << 10), warpsize)


def is_available():
    return _request("device.query.count", int) > 0


def detect():
    return _request("device.query.detect", bool)


def get_current_device():
    return _device(_request("device.query.current", int))


def list_devices():
    return [_device(number) for number in range(_request("device.query.count", int))]


class _DeviceList(sequence):
    def __len__(self):
        return _request("device.query.count", int)

    def __getitem__(self, index):
        count, index = len(self), _index(index)
        _guard(-count <= index < count, IndexError, "there is no device {}", index)
        return _device(index + count if index < 0 else index)

    @property
    def current(self):
        return get_current_device()

    def __repr__(self):
        return ", ".join([repr(device) for device in self])


@property
def gpus():
    return _DeviceList()


def select_device(device_id):
    _request("device.query.select", None, _index(device_id))
    return get_current_device()


class MemoryInfo(sequence):
    free: int
    total: int

    def __len__(self):
        return 2

    def __getitem__(self, index):
        return (self.free, self.total)[index]

    def __repr__(self):
        return f"MemoryInfo(free={self.free}, total={self.total})"


class Context:
    @property
    def device(self):
        return get_current_device()

    def get_memory_info(self):
        return MemoryInfo(*_request("device.query.memory", tuple[int, int]))

    def synchronize(self):
        synchronize()


def current_context():
    return Context()


# Nothing needs freeing here: device memory is freed with the last array that refers to it.
def close():
    synchronize()


def defer_cleanup():
    return pinned()


def is_float16_supported():
    return True


is_bfloat16_supported = is_float16_supported
