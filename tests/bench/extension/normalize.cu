#include <torch/extension.h>

template <typename T> __global__ void normalize_row(T *rows, int width) {
    T *row = rows + blockIdx.x * width;
    float sum = 0;
    for (int i = threadIdx.x; i < width; i += warpSize)
        sum += float(row[i]) * float(row[i]);
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0U, sum, distance);
    for (int i = threadIdx.x; i < width; i += warpSize)
        row[i] = T(float(row[i]) * rsqrtf(sum));
}

void normalize(torch::Tensor rows) {
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(rows.scalar_type(), "normalize", [&] {
        normalize_row<<<rows.size(0), 32>>>(rows.data_ptr<scalar_t>(), rows.size(1));
    });
}
