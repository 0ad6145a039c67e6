# Defines CUDA::nvToolsExt, which CMake leaves out from CUDA 12.9 on. NVTX 3 is all in its headers,
# and loads a profiler with dlopen(). nvcc-safe gives this file as CMAKE_PROJECT_INCLUDE_BEFORE.
if(TARGET CUDA::nvToolsExt)
  return()
endif()
add_library(CUDA::nvToolsExt INTERFACE IMPORTED GLOBAL)

# The project has not looked for its toolkit yet, and an older one still needs the library.
function(nvcc_safe_link_nvtx)
  set_target_properties(
    CUDA::nvToolsExt
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${CUDAToolkit_INCLUDE_DIRS}"
               INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
  if(CUDA_nvToolsExt_LIBRARY)
    target_link_libraries(CUDA::nvToolsExt INTERFACE "${CUDA_nvToolsExt_LIBRARY}")
  endif()
endfunction()
cmake_language(DEFER CALL nvcc_safe_link_nvtx)
