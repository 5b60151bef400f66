import numpy as np
from numba import cuda, float32, float64, guvectorize


@guvectorize([(float32[:, :], float32[:], float32[:]), (float64[:, :], float64[:], float64[:])], "(m,n),(n)->(m)", target="cuda")
def apply(matrix, vector, out):
    for i in range(matrix.shape[0]):
        out[i] = 0
        for j in range(matrix.shape[1]):
            out[i] += matrix[i, j] * vector[j]


matrices = np.arange(24.0).reshape(4, 2, 3)
vector = np.array([1.0, 0.5, -1.0])
print(apply(matrices, vector))
print(apply(matrices.astype(np.float32), vector.astype(np.float32)).dtype)
on_device = apply(cuda.to_device(matrices), vector)
print(cuda.is_cuda_array(on_device), (on_device.copy_to_host() == matrices @ vector).all())
try:
    apply(matrices, np.ones(2))
except ValueError:
    print("ValueError")
