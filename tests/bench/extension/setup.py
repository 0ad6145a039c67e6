from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="rows",
    ext_modules=[CUDAExtension("rows", ["binding.cpp", "add_bias.cu", "normalize.cu"])],
    py_modules=[],
    cmdclass={"build_ext": BuildExtension},
)
