#if defined(__cuda_cuda_h__) && !defined(NVCC_SAFE_OLD_DRIVER)
#define NVCC_SAFE_OLD_DRIVER

/* CUDA 12 changed these. */
NVCC_SAFE_OLD(CUresult, cuGraphInstantiate)(CUgraphExec *executable, CUgraph graph, CUgraphNode *failed, char *log, size_t log_size) {
    if (failed)
        *failed = 0;
    if (log && log_size > 0)
        *log = 0;
    return cuGraphInstantiate(executable, graph, 0);
}

#if CUDA_VERSION >= 12000
NVCC_SAFE_REMOVED(CUresult, cuGraphInstantiate_v2)(CUgraphExec *executable, CUgraph graph, CUgraphNode *failed, char *log, size_t log_size) {
    return NVCC_SAFE_OLD_FORM(cuGraphInstantiate)(executable, graph, failed, log, log_size);
}

/* CUDA 11's cuStreamGetCaptureInfo. It has a name of its own in C, which has a second old form. */
#ifdef __cplusplus
NVCC_SAFE_OLD(CUresult, cuStreamGetCaptureInfo)
#else
static __inline CUresult nvcc_safe_driver_capture_id
#endif
(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id) {
#if CUDA_VERSION >= 13000
    return cuStreamGetCaptureInfo(stream, status, id, 0, 0, 0, 0);
#else
    return cuStreamGetCaptureInfo(stream, status, id, 0, 0, 0);
#endif
}
#endif

#if CUDA_VERSION / 1000 == 12 && !defined(__cplusplus)
#undef cuStreamGetCaptureInfo
#define cuStreamGetCaptureInfo(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_driver_capture_id, cuStreamGetCaptureInfo_v2, __VA_ARGS__)
#endif

NVCC_SAFE_OLD(CUresult, cuGraphExecUpdate)(CUgraphExec executable, CUgraph graph, CUgraphNode *failed, CUgraphExecUpdateResult *result) {
    CUgraphExecUpdateResultInfo info = {CU_GRAPH_EXEC_UPDATE_ERROR, 0, 0};
    CUresult status = cuGraphExecUpdate(executable, graph, &info);
    if (failed)
        *failed = info.errorNode;
    if (result)
        *result = info.result;
    return status;
}

#ifndef __cplusplus
#undef cuGraphInstantiate
#define cuGraphInstantiate(...) \
    NVCC_SAFE_CALL(5, nvcc_safe_cuGraphInstantiate, cuGraphInstantiateWithFlags, __VA_ARGS__)
#undef cuGraphExecUpdate
#define cuGraphExecUpdate(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuGraphExecUpdate, cuGraphExecUpdate_v2, __VA_ARGS__)
#endif

#define CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1
#define CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V2 CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
#define CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V2 CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR

#if CUDA_VERSION >= 13000
NVCC_SAFE_OLD(CUresult, cuCtxCreate)(CUcontext *context, unsigned flags, CUdevice device) {
    return cuCtxCreate(context, 0, flags, device);
}

NVCC_SAFE_REMOVED(CUresult, cuCtxCreate_v2)(CUcontext *context, unsigned flags, CUdevice device) {
    return cuCtxCreate(context, 0, flags, device);
}

NVCC_SAFE_REMOVED(CUresult, cuCtxCreate_v3)(CUcontext *context, CUexecAffinityParam *affinity, int count, unsigned flags, CUdevice device) {
    CUctxCreateParams parameters = {0};
    parameters.execAffinityParams = affinity;
    parameters.numExecAffinityParams = count;
    return cuCtxCreate(context, count > 0 ? &parameters : 0, flags, device);
}

static __inline CUmemLocation nvcc_safe_driver_location(CUdevice device) {
    CUmemLocation location;
    location.type = device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = device == CU_DEVICE_CPU ? 0 : device;
    return location;
}

/* The old call ignores the device for three kinds of advice, so it need not be a valid one. */
NVCC_SAFE_OLD_WITH_DEVICE(CUresult, cuMemAdvise)(CUdeviceptr memory, size_t size, CUmem_advise advice, nvcc_safe_device device) {
    int used = device;
    if (advice == CU_MEM_ADVISE_SET_READ_MOSTLY || advice == CU_MEM_ADVISE_UNSET_READ_MOSTLY || advice == CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION)
        used = CU_DEVICE_CPU;
    return cuMemAdvise(memory, size, advice, nvcc_safe_driver_location(used));
}

NVCC_SAFE_OLD_WITH_DEVICE(CUresult, cuMemPrefetchAsync)(CUdeviceptr memory, size_t size, nvcc_safe_device device, CUstream stream) {
    return cuMemPrefetchAsync(memory, size, nvcc_safe_driver_location(device), 0, stream);
}

NVCC_SAFE_OLD(CUresult, cuGraphGetEdges)(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count) {
    return cuGraphGetEdges(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(CUresult, cuGraphNodeGetDependencies)(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
    return cuGraphNodeGetDependencies(node, nodes, 0, count);
}

NVCC_SAFE_OLD(CUresult, cuGraphNodeGetDependentNodes)(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
    return cuGraphNodeGetDependentNodes(node, nodes, 0, count);
}

NVCC_SAFE_OLD(CUresult, cuGraphAddDependencies)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
    return cuGraphAddDependencies(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(CUresult, cuGraphRemoveDependencies)(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count) {
    return cuGraphRemoveDependencies(graph, from, to, 0, count);
}

NVCC_SAFE_OLD(CUresult, cuGraphAddNode)(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, CUgraphNodeParams *parameters) {
    return cuGraphAddNode(node, graph, after, 0, count, parameters);
}

NVCC_SAFE_OLD(CUresult, cuStreamUpdateCaptureDependencies)(CUstream stream, CUgraphNode *nodes, size_t count, unsigned flags) {
    return cuStreamUpdateCaptureDependencies(stream, nodes, 0, count, flags);
}

NVCC_SAFE_OLD(CUresult, cuStreamGetCaptureInfo)(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **nodes, size_t *count) {
    return cuStreamGetCaptureInfo(stream, status, id, graph, nodes, 0, count);
}

/* The new forms do not tell which copy failed, so these call the old ones, which the driver keeps. */
static __inline CUresult nvcc_safe_batch_function(const char *name, void **function) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    CUresult status = cuGetProcAddress_v2(name, function, 12080, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, 0);
#else
    CUresult status = cuGetProcAddress_v2(name, function, 12080, CU_GET_PROC_ADDRESS_LEGACY_STREAM, 0);
#endif
    return status == CUDA_SUCCESS && !*function ? CUDA_ERROR_NOT_SUPPORTED : status;
}

NVCC_SAFE_OLD(CUresult, cuMemcpyBatchAsync)(CUdeviceptr *to, CUdeviceptr *from, size_t *sizes, size_t count, CUmemcpyAttributes *attributes, size_t *starts, size_t attribute_count, size_t *failed, CUstream stream) {
    typedef CUresult (CUDAAPI *Old)(CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, size_t *, CUstream);
    void *old = 0;
    CUresult status = nvcc_safe_batch_function("cuMemcpyBatchAsync", &old);
    return status != CUDA_SUCCESS ? status : ((Old)old)(to, from, sizes, count, attributes, starts, attribute_count, failed, stream);
}

NVCC_SAFE_OLD(CUresult, cuMemcpy3DBatchAsync)(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, size_t *failed, unsigned long long flags, CUstream stream) {
    typedef CUresult (CUDAAPI *Old)(size_t, CUDA_MEMCPY3D_BATCH_OP *, size_t *, unsigned long long, CUstream);
    void *old = 0;
    CUresult status = nvcc_safe_batch_function("cuMemcpy3DBatchAsync", &old);
    return status != CUDA_SUCCESS ? status : ((Old)old)(count, copies, failed, flags, stream);
}

#ifndef __cplusplus
#undef cuMemcpyBatchAsync
#define cuMemcpyBatchAsync(...) \
    NVCC_SAFE_CALL(9, nvcc_safe_cuMemcpyBatchAsync, __CUDA_API_PTSZ(cuMemcpyBatchAsync_v2), __VA_ARGS__)
#undef cuMemcpy3DBatchAsync
#define cuMemcpy3DBatchAsync(...) \
    NVCC_SAFE_CALL(5, nvcc_safe_cuMemcpy3DBatchAsync, __CUDA_API_PTSZ(cuMemcpy3DBatchAsync_v2), __VA_ARGS__)
#undef cuMemAdvise
#define cuMemAdvise(memory, size, advice, ...) \
    NVCC_SAFE_GENERIC((__VA_ARGS__), CUmemLocation: cuMemAdvise_v2, default: nvcc_safe_cuMemAdvise)(memory, size, advice, __VA_ARGS__)
#undef cuCtxCreate
#define cuCtxCreate(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_cuCtxCreate, cuCtxCreate_v4, __VA_ARGS__)
#undef cuMemPrefetchAsync
#define cuMemPrefetchAsync(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuMemPrefetchAsync, __CUDA_API_PTSZ(cuMemPrefetchAsync_v2), __VA_ARGS__)
#undef cuGraphGetEdges
#define cuGraphGetEdges(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuGraphGetEdges, cuGraphGetEdges_v2, __VA_ARGS__)
#undef cuGraphNodeGetDependencies
#define cuGraphNodeGetDependencies(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_cuGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2, __VA_ARGS__)
#undef cuGraphNodeGetDependentNodes
#define cuGraphNodeGetDependentNodes(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_cuGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2, __VA_ARGS__)
#undef cuGraphAddDependencies
#define cuGraphAddDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuGraphAddDependencies, cuGraphAddDependencies_v2, __VA_ARGS__)
#undef cuGraphRemoveDependencies
#define cuGraphRemoveDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuGraphRemoveDependencies, cuGraphRemoveDependencies_v2, __VA_ARGS__)
#undef cuGraphAddNode
#define cuGraphAddNode(...) \
    NVCC_SAFE_CALL(5, nvcc_safe_cuGraphAddNode, cuGraphAddNode_v2, __VA_ARGS__)
#undef cuStreamUpdateCaptureDependencies
#define cuStreamUpdateCaptureDependencies(...) \
    NVCC_SAFE_CALL(4, nvcc_safe_cuStreamUpdateCaptureDependencies, __CUDA_API_PTSZ(cuStreamUpdateCaptureDependencies_v2), __VA_ARGS__)
#undef cuStreamGetCaptureInfo
#define cuStreamGetCaptureInfo(...) \
    NVCC_SAFE_CALL(3, nvcc_safe_driver_capture_id, NVCC_SAFE_BY_COUNT(6, nvcc_safe_cuStreamGetCaptureInfo, __CUDA_API_PTSZ(cuStreamGetCaptureInfo_v3), __VA_ARGS__), __VA_ARGS__)
#endif

NVCC_SAFE_REMOVED(CUresult, cuStreamGetCaptureInfo_v2)(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph, const CUgraphNode **nodes, size_t *count) {
    return cuStreamGetCaptureInfo(stream, status, id, graph, nodes, 0, count);
}
#endif

#endif
