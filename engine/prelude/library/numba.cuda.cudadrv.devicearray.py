from numba.cuda import DeviceNDArray
from numba.cuda import is_cuda_array as is_cuda_ndarray
