/* PyTorch's own macros for these only added a deprecation warning. */
#ifndef AT_CHECK
#define AT_CHECK(...) TORCH_CHECK(__VA_ARGS__)
#endif
#ifndef AT_WARN
#define AT_WARN(...) TORCH_WARN(__VA_ARGS__)
#endif
#ifndef AT_INDEX_ERROR
#define AT_INDEX_ERROR(...) TORCH_CHECK_INDEX(false, __VA_ARGS__)
#endif
#ifndef C10_FALLTHROUGH
#define C10_FALLTHROUGH [[fallthrough]]
#endif

#if defined(AT_DISPATCH_FLOATING_TYPES) && !defined(NVCC_SAFE_OLD_DISPATCH)
#define NVCC_SAFE_OLD_DISPATCH
#ifndef AT_DISPATCH_ALL_TYPES_AND_HALF
#define AT_DISPATCH_ALL_TYPES_AND_HALF(...) AT_DISPATCH_ALL_TYPES_AND(at::ScalarType::Half, __VA_ARGS__)
#endif
/* The dispatch macros call this. It is a template, so that it gives way to an older PyTorch's. */
namespace detail {
template <class Type> inline auto scalar_type(const Type &type) -> decltype(type.scalarType()) {
    return type.scalarType();
}
}
#endif
