// Uses each part of PyTorch's old API that nvcc-safe forwards. g++ can compile it too.
#include <ATen/ATen.h>
#include <ATen/CUDAGeneratorImpl.h>
#include <THC/THC.h>
#ifdef __CUDACC__
#include <THC/THCDeviceUtils.cuh>
#endif

extern THCState *state;

// Returns the tensor's size in blocks of four bytes, after copying it through THC's memory.
int64_t copy_blocks(at::Tensor from, at::Tensor to) {
    AT_CHECK(from.is_cuda(), "the source is on ", from.device());
    THArgCheck(to.numel() == from.numel(), 2, "the sizes differ by %d",
               int(to.numel() - from.numel()));
    THCState *own = at::globalContext().lazyInitCUDA();
    (void)own;
    int64_t size = 0;
    AT_DISPATCH_FLOATING_TYPES(from.type(), "size", [&] { size = sizeof(scalar_t); });
    AT_DISPATCH_ALL_TYPES_AND_HALF(to.type(), "size", [&] { THAssert(size == sizeof(scalar_t)); });
    size *= from.numel();
    void *buffer = THCudaMalloc(state, THCRoundUp<int64_t>(size, 16));
    cudaStream_t stream = THCState_getCurrentStream(state);
    THCudaCheck(cudaMemcpyAsync(buffer, from.data_ptr(), size, cudaMemcpyDefault, stream));
    THCudaCheck(cudaMemcpyAsync(to.data_ptr(), buffer, size, cudaMemcpyDefault, stream));
    THCudaFree(state, buffer);
    return THCCeilDiv<int64_t>(size + 1, 4);
}
