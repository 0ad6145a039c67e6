// Uses what ties a file's host code to its device code: private names, variables and templates.

#include <cstdio>

__managed__ int managed = 5;
__constant__ int table[3] = {2, 3, 4};
static __device__ int total;

namespace {
template <int Factor> __global__ void scale(int *value) {
    total = *value * Factor + table[Factor];
    *value = total + managed;
}
} // namespace

static __global__ void divide(int *value, float by) {
    managed += int(*value / by);
}

int main() {
    int *value = nullptr;
    int copied = 0;
    cudaMallocManaged(&value, sizeof *value);
    *value = 7;
    scale<1><<<1, 1>>>(value);
    scale<2><<<1, 1>>>(value);
    divide<<<1, 1>>>(value, 3);
    cudaMemcpyFromSymbol(&copied, total, sizeof copied);
    std::printf("%d %d %d %d\n", *value, managed, copied, cudaDeviceSynchronize());
}
