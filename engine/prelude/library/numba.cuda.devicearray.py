from numba.cuda.cudadrv.devicearray import DeviceNDArray, is_cuda_ndarray
