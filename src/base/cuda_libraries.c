#include "base/cuda_libraries.h"

#include "base/text.h"

/* The columns are in the order of CudaLibraryNames. The driver's libraries, libcuda and NVML, are
 * not listed: a toolkit has only stubs of them. */
static const char *const libraries[][CUDA_LIBRARY_OPTIONAL_KERNELS + 1] = {
    {"cublas* nvblas*", "cublas*", "cublas*", "cublas*", "cublas cublaslt cublas*_static"},
    {"cudadevrt* cudart* culibos*", "cudart", "cudart* cudadevrt", NULL, "cudadevrt"},
    {"cudnn*", "cudnn*", NULL, NULL, "cudnn cudnn_adv* cudnn_cnn* cudnn_engines* cudnn_ops*"},
    {"cudss*", NULL, NULL, NULL, "cudss"},
    {"cufft*", "cufft*", "cufft*", "cufft*", "cufft cufftw cufft_static*"},
    {"cufile*", "cufile*", NULL, NULL, "cufile"},
    {"cupti*", "cupti"},
    {"curand*", "curand*", "curand*", "curand*", "curand curand_static"},
    {"cusolver*", "cusolver*", "cusolver*", "cusolver*",
     "cusolver cusolvermg cusolver_static cusolver_lapack_static"},
    {"cusparse*", "cusparse*", "cusparse*", "cusparse cusparse_static", "cusparse cusparse_static",
     "cusparselt cusparselt_static"},
    {"cutensor*", "cutensor*", NULL, NULL, "cutensor cutensormg cutensornet"},
    {"nccl*", "nccl", NULL, NULL, "nccl nccl_static"},
    {"npp*", "npp*", NULL, "npp*", "nppi* npps npps_static"},
    {"nvJitLink* nvfatbin* nvrtc*", "nvJitLink* nvfatbin* nvrtc*", "nvrtc*", "nvJitLink* nvrtc*"},
    {"nvToolsExt* nvtx*", "nvToolsExt"},
    {"nvjpeg*", "nvjpeg*", NULL, "nvjpeg", "nvjpeg nvjpeg2k nvjpeg_static"},
    {"nvptxcompiler* nvvm*"},
    {"nvshmem*", NULL, NULL, NULL, NULL, "nvshmem nvshmem_host nvshmem_device"},
    {NULL, NULL, NULL, NULL, "custatevec nvcomp nvinfer nvinfer_*"},
    /* On Windows a name ends in the width and version, as in cublas64_12. */
    {NULL, NULL, NULL, NULL, "cu*64_#* npp*64_#* nvjpeg64_#*"},
};

const char *cuda_library_patterns(CudaLibraryNames names) {
    Strings patterns = {0};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (libraries[i][names])
            PUSH(patterns, libraries[i][names]);
    return strings_join(patterns, " ");
}
