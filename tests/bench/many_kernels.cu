// Many instances of one unrolled kernel, as in libraries for attention or quantized matrices.

#include <cuda_fp16.h>

template <typename T, int Rows, int Columns, int Depth>
__global__ void multiply(const T *a, const T *b, T *c, int size) {
    __shared__ float left[Depth][16 * Rows], right[Depth][16 * Columns];
    const int x = threadIdx.x, y = threadIdx.y;
    const int row = (blockIdx.y * 16 + y) * Rows, column = (blockIdx.x * 16 + x) * Columns;
    float sums[Rows][Columns] = {};
    for (int start = 0; start < size; start += Depth) {
#pragma unroll
        for (int k = 0; k < Depth; k++) {
#pragma unroll
            for (int i = 0; i < Rows; i++)
                left[k][y * Rows + i] = row + i < size ? float(a[(row + i) * size + start + k]) : 0;
#pragma unroll
            for (int j = 0; j < Columns; j++)
                right[k][x * Columns + j] = float(b[(start + k) * size + column + j]);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Depth; k++)
#pragma unroll
            for (int i = 0; i < Rows; i++)
#pragma unroll
                for (int j = 0; j < Columns; j++)
                    sums[i][j] += left[k][y * Rows + i] * right[k][x * Columns + j];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < Rows; i++)
#pragma unroll
        for (int j = 0; j < Columns; j++)
            c[(row + i) * size + column + j] = T(sums[i][j]);
}

template <typename T, int Rows, int... Columns>
void launch(int columns, const T *a, const T *b, T *c, int size) {
    dim3 grid(size / (16 * columns), size / (16 * Rows)), block(16, 16);
    ((columns == Columns ? multiply<T, Rows, Columns, 16><<<grid, block>>>(a, b, c, size) : void()),
     ...);
}

template <typename T, int... Rows>
void launch_any(int rows, int columns, const T *a, const T *b, T *c, int size) {
    ((rows == Rows ? launch<T, Rows, 1, 2, 3, 4, 6, 8>(columns, a, b, c, size) : void()), ...);
}

template void launch_any<float, 1, 2, 4, 6, 8>(int, int, const float *, const float *, float *,
                                               int);
template void launch_any<half, 1, 2, 4, 6, 8>(int, int, const half *, const half *, half *, int);
