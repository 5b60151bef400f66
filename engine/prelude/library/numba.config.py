NUMBA_NUM_THREADS = _max_threads()
NUMBA_DEFAULT_NUM_THREADS = _max_threads()

# Programs assign to these to switch off warnings that jitpad never gives.
__ignored_assignments__ = "CUDA_LOW_OCCUPANCY_WARNINGS CUDA_WARN_ON_IMPLICIT_COPY"
