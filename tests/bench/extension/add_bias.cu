#include <torch/extension.h>

template <typename T> __global__ void add_to_row(T *rows, const T *bias, int width) {
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        rows[blockIdx.x * width + i] += bias[i];
}

void add_bias(torch::Tensor rows, torch::Tensor bias) {
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(rows.scalar_type(), "add_bias", [&] {
        add_to_row<<<rows.size(0), 256>>>(rows.data_ptr<scalar_t>(), bias.data_ptr<scalar_t>(),
                                          rows.size(1));
    });
}
