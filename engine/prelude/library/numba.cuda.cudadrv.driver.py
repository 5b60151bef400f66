CudaAPIError = CudaError
