CudaDriverError = CudaError
