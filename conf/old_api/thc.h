/* The parts of THC that do not involve its tensors. Nothing reads THC's state any more, so the
 * macros drop that argument, and `extern THCState *state` needs no definition. */
#ifndef NVCC_SAFE_OLD_THC
#define NVCC_SAFE_OLD_THC

#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Exceptions.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <cstdio>

struct THCState;

#define THCudaCheck(...) C10_CUDA_CHECK((__VA_ARGS__))
#define THCudaCheckWarn(...) C10_CUDA_CHECK_WARN((__VA_ARGS__))
#define THCudaMalloc(state, size) c10::cuda::CUDACachingAllocator::raw_alloc(size)
#define THCudaFree(state, pointer) c10::cuda::CUDACachingAllocator::raw_delete(pointer)
#define THCState_getCurrentStream(state) c10::cuda::getCurrentCUDAStream().stream()
#define THCState_getCurrentStreamOnDevice(state, device) c10::cuda::getCurrentCUDAStream(device).stream()

/* These messages are formatted as by printf(). */
#define THError(...)                                                                               \
    do {                                                                                           \
        char nvcc_safe_text[2048];                                                                 \
        std::snprintf(nvcc_safe_text, sizeof nvcc_safe_text, __VA_ARGS__);                         \
        TORCH_CHECK(false, nvcc_safe_text);                                                        \
    } while (0)
#define THAssertMsg(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition))                                                                          \
            THError(__VA_ARGS__);                                                                  \
    } while (0)
#define THArgCheck(condition, number, ...) THAssertMsg(condition, __VA_ARGS__)
#define THAssert(condition) THAssertMsg(condition, "assert(%s) failed", #condition)

template <class T> C10_HOST_DEVICE inline T THCCeilDiv(T a, T b) {
    return (a + b - 1) / b;
}

template <class T> C10_HOST_DEVICE inline T THCRoundUp(T a, T b) {
    return THCCeilDiv(a, b) * b;
}

/* at::globalContext().lazyInitCUDA() returned the state. */
inline THCState *nvcc_safe_thc_state() {
    at::globalContext().lazyInitCUDA();
    return nullptr;
}
#define lazyInitCUDA() hasCUDA() ? nvcc_safe_thc_state() : nvcc_safe_thc_state()

#endif
