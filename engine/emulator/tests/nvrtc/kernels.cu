// Kernels for NVIDIA's own compiler, whose PTX differs in style from LLVM's. `compile.py` makes `kernels.ptx`.

// Eight by eight tiles of a square matrix.
extern "C" __global__ void square_matrix(const float *__restrict__ a, float *product, int n) {
    __shared__ float left[8][8], right[8][8];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 8 + x, row = blockIdx.y * 8 + y;
    float total = 0;
#pragma unroll 1
    for (int base = 0; base < n; base += 8) {
        left[y][x] = a[row * n + base + x];
        right[y][x] = a[(base + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 8; k++) total += left[y][k] * right[k][x];
        __syncthreads();
    }
    product[row * n + column] = total;
}

// The block that finishes last adds up the others' sums.
__device__ unsigned finished_blocks;

extern "C" __global__ void sum(const long long *values, volatile long long *sums) {
    extern __shared__ long long by_warp[];
    long long total = values[blockIdx.x * blockDim.x + threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_down_sync(~0u, total, distance);
    if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x != 0) return;
    sums[blockIdx.x] = by_warp[0] + by_warp[1];
    __threadfence();
    if (atomicAdd(&finished_blocks, 1) != gridDim.x - 1) return;
#pragma unroll 1
    for (int block = 1; block < gridDim.x; block++) sums[0] += sums[block];
    finished_blocks = 0;
}

struct Fraction {
    short numerator;
    long long denominator;
};

__device__ __noinline__ Fraction convergent(int depth) {
    if (depth == 0) return {1, 1};
    Fraction inner = convergent(depth - 1);
    return {(short)(inner.numerator + inner.denominator), inner.numerator};
}

extern "C" __global__ void golden_ratio(double *ratios) {
    Fraction fraction = convergent(threadIdx.x);
    ratios[threadIdx.x] = (double)fraction.numerator / fraction.denominator;
}
