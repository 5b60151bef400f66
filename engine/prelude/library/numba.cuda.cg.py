# Cooperative groups: a barrier for the whole grid.

from _device import _ARRIVALS, _OWNER, _flatten, _word
from numba.cuda import blockDim, blockIdx, gridDim, syncthreads, threadfence, threadIdx

_GENERATION = 1 << 62


class GridGroup:
    # The first thread of each block adds to a counter. Together they add one generation, so the counter needs no reset.
    @_attr.syncs_grid
    def sync(self):
        syncthreads()
        if _flatten(threadIdx, blockDim) == 0:
            others = gridDim.x * gridDim.y * gridDim.z - 1
            threadfence()
            before = _atomic("add", _word(_ARRIVALS), _GENERATION - others if _flatten(blockIdx, gridDim) == 0 else 1)
            # A block whose thread has failed may never arrive.
            while (_atomic("add", _word(_ARRIVALS), 0) ^ before) & _GENERATION == 0:
                if _atomic("add", _word(_OWNER), 0) != 0:
                    break
            threadfence()
        syncthreads()


def this_grid():
    if not _on_device():
        raise TypeError("this can only be used inside a kernel")
    return GridGroup()
