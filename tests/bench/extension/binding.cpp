#include <torch/extension.h>

void add_bias(torch::Tensor rows, torch::Tensor bias);
void normalize(torch::Tensor rows);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, extension) {
    extension.def("add_bias", &add_bias);
    extension.def("normalize", &normalize);
}
