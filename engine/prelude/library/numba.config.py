NUMBA_NUM_THREADS = _max_threads()
NUMBA_DEFAULT_NUM_THREADS = _max_threads()
ENABLE_CUDASIM = False
DISABLE_JIT = False
# Which library runs Numba's threads. Nothing here depends on it.
THREADING_LAYER = "default"
THREADING_LAYER_PRIORITY = ("tbb", "omp", "workqueue")

# Programs assign to these to switch off warnings that jitpad never gives.
CUDA_LOW_OCCUPANCY_WARNINGS = 0
CUDA_WARN_ON_IMPLICIT_COPY = 0
DISABLE_PERFORMANCE_WARNINGS = 0
# This lets Numba's kernels allocate. Here a kernel that allocates is refused whatever it says.
CUDA_ENABLE_NRT = False
__ignored_assignments__ = (
    "CUDA_LOW_OCCUPANCY_WARNINGS CUDA_WARN_ON_IMPLICIT_COPY DISABLE_PERFORMANCE_WARNINGS CUDA_ENABLE_NRT "
    "THREADING_LAYER THREADING_LAYER_PRIORITY"
)
