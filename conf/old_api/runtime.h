#if defined(CUDART_VERSION) && !defined(NVCC_SAFE_OLD_RUNTIME)
#define NVCC_SAFE_OLD_RUNTIME

/* CUDA 12 changed these. cuda_runtime.h still has the old forms, but only for C++. In C++98,
 * ours could not give way to those. */
#ifndef NVCC_SAFE_CXX98
NVCC_SAFE_OLD(cudaError_t, cudaGraphInstantiate)(cudaGraphExec_t *executable, cudaGraph_t graph, cudaGraphNode_t *failed, char *log, size_t log_size) {
    if (failed)
        *failed = 0;
    if (log && log_size > 0)
        *log = 0;
    return cudaGraphInstantiate(executable, graph, 0ULL);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphExecUpdate)(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphNode_t *failed, enum cudaGraphExecUpdateResult *result) {
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
    cudaError_t status = cudaGraphExecUpdate(executable, graph, &info);
    if (failed)
        *failed = info.errorNode;
    if (result)
        *result = info.result;
    return status;
}
#endif

#ifndef __cplusplus
#undef cudaGraphInstantiate
#define cudaGraphInstantiate(...) \
    NVCC_SAFE_CALL(5, nvcc_safe_cudaGraphInstantiate, cudaGraphInstantiate, __VA_ARGS__)
#undef cudaGraphExecUpdate
#define cudaGraphExecUpdate(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaGraphExecUpdate, cudaGraphExecUpdate, __VA_ARGS__)
#endif

#if CUDART_VERSION >= 12000
#define cudaTextureDesc_v2 cudaTextureDesc

NVCC_SAFE_REMOVED(cudaError_t, cudaCreateTextureObject_v2)(cudaTextureObject_t *texture, const struct cudaResourceDesc *resource, const struct cudaTextureDesc *description, const struct cudaResourceViewDesc *view) {
    return cudaCreateTextureObject(texture, resource, description, view);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGetTextureObjectTextureDesc_v2)(struct cudaTextureDesc *description, cudaTextureObject_t texture) {
    return cudaGetTextureObjectTextureDesc(description, texture);
}
#endif

#if CUDART_VERSION / 1000 == 12 && !defined(__cplusplus)
static __inline cudaError_t nvcc_safe_runtime_capture_id(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id) {
    return cudaStreamGetCaptureInfo(stream, status, id, 0, 0, 0);
}

#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_runtime_capture_id, __CUDART_API_PTSZ(cudaStreamGetCaptureInfo_v2), __VA_ARGS__)
#endif

#if CUDART_VERSION >= 13000
static __inline struct cudaMemLocation nvcc_safe_runtime_location(int device) {
    struct cudaMemLocation location;
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device == cudaCpuDeviceId ? 0 : device;
    return location;
}

/* The old call ignores the device for three kinds of advice, so it need not be a valid one. */
NVCC_SAFE_OLD_WITH_DEVICE(cudaError_t, cudaMemAdvise)(const void *memory, size_t size, enum cudaMemoryAdvise advice, nvcc_safe_device device) {
    int used = device;
    if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly || advice == cudaMemAdviseUnsetPreferredLocation)
        used = cudaCpuDeviceId;
    return cudaMemAdvise(memory, size, advice, nvcc_safe_runtime_location(used));
}

NVCC_SAFE_OLD_WITH_DEVICE(cudaError_t, cudaMemPrefetchAsync)(const void *memory, size_t size, nvcc_safe_device device, cudaStream_t stream NVCC_SAFE_DEFAULT(0)) {
    return cudaMemPrefetchAsync(memory, size, nvcc_safe_runtime_location(device), 0, stream);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphGetEdges)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
    return cudaGraphGetEdges(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphNodeGetDependencies)(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependencies(node, nodes, 0, count);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphNodeGetDependentNodes)(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphAddDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphRemoveDependencies)(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(cudaError_t, cudaGraphAddNode)(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count, struct cudaGraphNodeParams *parameters) {
    return cudaGraphAddNode(node, graph, after, 0, count, parameters);
}

NVCC_SAFE_OLD(cudaError_t, cudaStreamUpdateCaptureDependencies)(cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, nvcc_safe_flags flags NVCC_SAFE_DEFAULT(0)) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, (const cudaGraphEdgeData *)0, count, flags);
}

#ifdef __cplusplus
/* A named flag shows that a 0 before it is the old count. */
NVCC_SAFE_OLD(cudaError_t, cudaStreamUpdateCaptureDependencies)(cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, cudaStreamUpdateCaptureDependenciesFlags flags) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, (const cudaGraphEdgeData *)0, count, flags);
}
#endif

NVCC_SAFE_OLD(cudaError_t, cudaStreamGetCaptureInfo)(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **nodes, size_t *count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, 0, count);
}

#ifndef __cplusplus
static __inline cudaError_t nvcc_safe_runtime_capture_id(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id) {
    return cudaStreamGetCaptureInfo(stream, status, id, 0, 0, 0, 0);
}

#define cudaMemAdvise(memory, size, advice, ...) \
    NVCC_SAFE_GENERIC((__VA_ARGS__), struct cudaMemLocation: cudaMemAdvise, default: nvcc_safe_cudaMemAdvise)(memory, size, advice, __VA_ARGS__)
#undef cudaMemPrefetchAsync
#define cudaMemPrefetchAsync(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaMemPrefetchAsync, __CUDART_API_PTSZ(cudaMemPrefetchAsync), __VA_ARGS__)
#undef cudaGraphGetEdges
#define cudaGraphGetEdges(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaGraphGetEdges, cudaGraphGetEdges, __VA_ARGS__)
#undef cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependencies(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_cudaGraphNodeGetDependencies, cudaGraphNodeGetDependencies, __VA_ARGS__)
#undef cudaGraphNodeGetDependentNodes
#define cudaGraphNodeGetDependentNodes(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_cudaGraphNodeGetDependentNodes, cudaGraphNodeGetDependentNodes, __VA_ARGS__)
#undef cudaGraphAddDependencies
#define cudaGraphAddDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaGraphAddDependencies, cudaGraphAddDependencies, __VA_ARGS__)
#undef cudaGraphRemoveDependencies
#define cudaGraphRemoveDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaGraphRemoveDependencies, cudaGraphRemoveDependencies, __VA_ARGS__)
#undef cudaGraphAddNode
#define cudaGraphAddNode(...) \
    NVCC_SAFE_CALL(5, nvcc_safe_cudaGraphAddNode, cudaGraphAddNode, __VA_ARGS__)
#undef cudaStreamUpdateCaptureDependencies
#define cudaStreamUpdateCaptureDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cudaStreamUpdateCaptureDependencies, __CUDART_API_PTSZ(cudaStreamUpdateCaptureDependencies), __VA_ARGS__)
#undef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_runtime_capture_id, NVCC_SAFE_BY_COUNT(6, nvcc_safe_cudaStreamGetCaptureInfo, __CUDART_API_PTSZ(cudaStreamGetCaptureInfo), __VA_ARGS__), __VA_ARGS__)
#endif

/* CUDA 13 removed these names. Builds often map the cudaThread family with a -D of their own. */
#ifndef cudaThreadSynchronize
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadSynchronize)(void) {
    return cudaDeviceSynchronize();
}
#endif

#ifndef cudaThreadExit
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadExit)(void) {
    return cudaDeviceReset();
}
#endif

#ifndef cudaThreadSetLimit
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadSetLimit)(enum cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}
#endif

#ifndef cudaThreadGetLimit
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadGetLimit)(size_t *value, enum cudaLimit limit) {
    return cudaDeviceGetLimit(value, limit);
}
#endif

#ifndef cudaThreadSetCacheConfig
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadSetCacheConfig)(enum cudaFuncCache config) {
    return cudaDeviceSetCacheConfig(config);
}
#endif

#ifndef cudaThreadGetCacheConfig
NVCC_SAFE_REMOVED(cudaError_t, cudaThreadGetCacheConfig)(enum cudaFuncCache *config) {
    return cudaDeviceGetCacheConfig(config);
}
#endif

#ifndef cudaGetDeviceProperties_v2
NVCC_SAFE_REMOVED(cudaError_t, cudaGetDeviceProperties_v2)(struct cudaDeviceProp *properties, int device) {
    return cudaGetDeviceProperties(properties, device);
}
#endif

NVCC_SAFE_REMOVED(cudaError_t, cudaSignalExternalSemaphoresAsync_v2)(const cudaExternalSemaphore_t *semaphores, const struct cudaExternalSemaphoreSignalParams *parameters, unsigned count, cudaStream_t stream NVCC_SAFE_DEFAULT(0)) {
    return cudaSignalExternalSemaphoresAsync(semaphores, parameters, count, stream);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaWaitExternalSemaphoresAsync_v2)(const cudaExternalSemaphore_t *semaphores, const struct cudaExternalSemaphoreWaitParams *parameters, unsigned count, cudaStream_t stream NVCC_SAFE_DEFAULT(0)) {
    return cudaWaitExternalSemaphoresAsync(semaphores, parameters, count, stream);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaEventElapsedTime_v2)(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return cudaEventElapsedTime(milliseconds, start, end);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaMemAdvise_v2)(const void *memory, size_t size, enum cudaMemoryAdvise advice, struct cudaMemLocation location) {
    return cudaMemAdvise(memory, size, advice, location);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaMemPrefetchAsync_v2)(const void *memory, size_t size, struct cudaMemLocation location, unsigned flags, cudaStream_t stream NVCC_SAFE_DEFAULT(0)) {
    return cudaMemPrefetchAsync(memory, size, location, flags, stream);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaStreamUpdateCaptureDependencies_v2)(cudaStream_t stream, cudaGraphNode_t *nodes, const cudaGraphEdgeData *edges, size_t count, unsigned flags NVCC_SAFE_DEFAULT(0)) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, edges, count, flags);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaStreamGetCaptureInfo_v2)(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id NVCC_SAFE_DEFAULT(0), cudaGraph_t *graph NVCC_SAFE_DEFAULT(0), const cudaGraphNode_t **nodes NVCC_SAFE_DEFAULT(0), size_t *count NVCC_SAFE_DEFAULT(0)) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, 0, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaStreamGetCaptureInfo_v3)(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id NVCC_SAFE_DEFAULT(0), cudaGraph_t *graph NVCC_SAFE_DEFAULT(0), const cudaGraphNode_t **nodes NVCC_SAFE_DEFAULT(0), const cudaGraphEdgeData **edges NVCC_SAFE_DEFAULT(0), size_t *count NVCC_SAFE_DEFAULT(0)) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphGetEdges_v2)(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, cudaGraphEdgeData *edges, size_t *count) {
    return cudaGraphGetEdges(graph, from, to, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphNodeGetDependencies_v2)(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges, size_t *count) {
    return cudaGraphNodeGetDependencies(node, nodes, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphNodeGetDependentNodes_v2)(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges, size_t *count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphAddDependencies_v2)(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphRemoveDependencies_v2)(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, edges, count);
}

NVCC_SAFE_REMOVED(cudaError_t, cudaGraphAddNode_v2)(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, const cudaGraphEdgeData *edges, size_t count, struct cudaGraphNodeParams *parameters) {
    return cudaGraphAddNode(node, graph, after, edges, count, parameters);
}

#define cudaDevAttrMaxTimelineSemaphoreInteropSupported cudaDevAttrTimelineSemaphoreInteropSupported
#endif

#endif
