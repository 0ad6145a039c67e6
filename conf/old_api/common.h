/* Written by nvcc-safe, for a source that failed because it uses an older form of the CUDA API.
 * This file follows the toolkit's own header, and forwards each old form to the new one. The new
 * forms keep working, because a source may use both. */
#ifndef NVCC_SAFE_OLD_API_COMMON
#define NVCC_SAFE_OLD_API_COMMON

#ifdef __cplusplus
#if __cplusplus >= 201103L || defined(_MSC_VER)
/* An old signature is an overload. It is a template, so that it gives way to an equal overload of
 * the toolkit or of the source. */
#define NVCC_SAFE_OLD(result, name) extern "C++" template <class = void> inline result name
/* A call in the new form must never select an old overload. A location in braces would convert to an
 * old device number, but it cannot be deduced as a template's parameter. */
#define NVCC_SAFE_OLD_WITH_DEVICE(result, name)                                                    \
    extern "C++" template <class nvcc_safe_device, class = decltype(int(nvcc_safe_device()))> inline result name
#else
/* C++98 has no default for a function's template parameter, and no arguments in braces. */
#define NVCC_SAFE_CXX98
#define NVCC_SAFE_OLD(result, name) extern "C++" inline result name
#define NVCC_SAFE_OLD_WITH_DEVICE(result, name) NVCC_SAFE_OLD(result, name)
typedef int nvcc_safe_device;
#endif
#define NVCC_SAFE_OLD_FORM(name) name
/* A removed function is defined in the same way. As a macro for the new name, it would turn a
 * source's own replacement into a function that calls itself. */
#define NVCC_SAFE_REMOVED(result, name) NVCC_SAFE_OLD(result, name)
#define NVCC_SAFE_DEFAULT(value) = value
/* A 0 or NULL for edge data must not select an old overload. This conversion ranks below all others. */
struct nvcc_safe_flags {
    unsigned value;
    nvcc_safe_flags(unsigned flags) : value(flags) {}
    operator unsigned() const { return value; }
};
#else
/* C has no overloads. A macro chooses the function by the number of the arguments. */
#define NVCC_SAFE_OLD(result, name) static __inline result nvcc_safe_##name
#define NVCC_SAFE_OLD_FORM(name) nvcc_safe_##name
#define NVCC_SAFE_REMOVED(result, name) static __inline result name
#define NVCC_SAFE_DEFAULT(value)
#define NVCC_SAFE_OLD_WITH_DEVICE(result, name) static __inline result nvcc_safe_##name
typedef int nvcc_safe_device;
typedef unsigned nvcc_safe_flags;
#ifdef __GNUC__
#define NVCC_SAFE_GENERIC __extension__ _Generic
#else
#define NVCC_SAFE_GENERIC _Generic
#endif
#define NVCC_SAFE_TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth
#define NVCC_SAFE_COUNT(...) NVCC_SAFE_TENTH(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define NVCC_SAFE_BY_COUNT(count, old, otherwise, ...)                                             \
    NVCC_SAFE_GENERIC((char(*)[NVCC_SAFE_COUNT(__VA_ARGS__)])0, char(*)[count]: old, default: otherwise)
#define NVCC_SAFE_CALL(count, old, otherwise, ...)                                                 \
    NVCC_SAFE_BY_COUNT(count, old, otherwise, __VA_ARGS__)(__VA_ARGS__)
#endif

#endif
