# Bug: the host refills a pinned array that a stream may still be copying.
import numpy as np
from numba import cuda

stream, pinned, values = cuda.stream(), cuda.pinned_array(16), cuda.device_array(16)
pinned[:] = np.arange(16)
values.copy_to_device(pinned, stream=stream)
pinned[3] = -1
stream.synchronize()
