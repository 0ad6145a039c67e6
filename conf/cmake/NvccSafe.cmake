# Makes nvcc-safe the CUDA compiler, and keeps CMake in step with its choices. Load it before CUDA
# is enabled, and before find_package(CUDA): with find_package(NvccSafe), or with
# -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=<this file>.
#
#   NvccSafe_EXECUTABLE         the program
#   NvccSafe_CHECK_LINKS        whether linked files are checked after the build (ON)
#   NVCC_SAFE_<SETTING>         any setting, as in -DNVCC_SAFE_GPU_TARGETS=8.6
#   nvcc_safe_add_smoke_test()  adds the smoke kernel to CTest
#
# Compiles run in the build directory, where they see neither the source tree's profile nor the
# variables of the configure step. So the settings are written there, as a profile.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "NvccSafe needs CMake 3.20; with this one, set CMAKE_CUDA_COMPILER=nvcc-safe")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20...4.0)

include("${CMAKE_CURRENT_LIST_DIR}/NvccSafeFindCUDA.cmake")

option(NvccSafe_CHECK_LINKS "Check each linked file with nvcc-safe" ON)

function(nvcc_safe_add_smoke_test)
  add_test(NAME nvcc-safe.smoke COMMAND "${NvccSafe_EXECUTABLE}" doctor)
  set_tests_properties(nvcc-safe.smoke PROPERTIES SKIP_REGULAR_EXPRESSION "kernel was skipped\\.")
endfunction()

# Asking nvcc-safe.

# Gives what a command prints, as run in the source tree.
function(_nvcc_safe_ask result)
  execute_process(COMMAND "${NvccSafe_EXECUTABLE}" ${ARGN} WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
    OUTPUT_VARIABLE output RESULT_VARIABLE status ENCODING UTF-8)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${NvccSafe_EXECUTABLE} ${ARGV1} failed: ${status}")
  endif()
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# Sets a variable of the environment until the end of the configure step.
function(_nvcc_safe_set_env name value)
  get_property(changed GLOBAL PROPERTY _nvcc_safe_changed)
  if(NOT name IN_LIST changed)
    set_property(GLOBAL APPEND PROPERTY _nvcc_safe_changed ${name})
    set_property(GLOBAL PROPERTY _nvcc_safe_before_${name} "$ENV{${name}}")
  endif()
  set(ENV{${name}} "${value}")
endfunction()

function(_nvcc_safe_restore_env)
  get_property(changed GLOBAL PROPERTY _nvcc_safe_changed)
  foreach(name IN LISTS changed)
    get_property(before GLOBAL PROPERTY _nvcc_safe_before_${name})
    set(ENV{${name}} "${before}")
  endforeach()
endfunction()

# The cache remembers our variables, since make reconfigures in whatever environment it has.
function(_nvcc_safe_recall_variables)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E environment OUTPUT_VARIABLE environment)
  string(REGEX MATCHALL "NVCC_SAFE_[A-Z_]+" names "${environment}")
  foreach(name IN LISTS names)
    # A configure step that failed leaves our variables in the environment of cmake-gui.
    if(NOT "$ENV{${name}}" STREQUAL "" AND NOT "$ENV{${name}}" STREQUAL profile)
      set(${name} "$ENV{${name}}" CACHE STRING "A setting of nvcc-safe" FORCE)
    endif()
  endforeach()

  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^NVCC_SAFE_[A-Z_]+$")
  foreach(name IN LISTS names ITEMS NVCC_SAFE_PROFILE)
    if(DEFINED CACHE{${name}})
      set_property(CACHE ${name} PROPERTY TYPE STRING)
    endif()
    _nvcc_safe_set_env(${name} "${${name}}")
  endforeach()
endfunction()

# The compiler that will do the final link is the first choice of host compiler.
function(_nvcc_safe_recall_cxx)
  if(NOT DEFINED CACHE{_nvcc_safe_cxx})
    set(cxx "${CMAKE_CXX_COMPILER}")
    if(NOT cxx)
      set(cxx "$ENV{CXX}")
    endif()
    find_program(_nvcc_safe_found NAMES "${cxx}")
    if(NOT cxx OR NOT _nvcc_safe_found)
      set(_nvcc_safe_found "")
    endif()
    set(_nvcc_safe_cxx "${_nvcc_safe_found}" CACHE INTERNAL "")
    unset(_nvcc_safe_found CACHE)
  endif()

  if(CMAKE_CUDA_HOST_COMPILER)
    _nvcc_safe_set_env(NVCC_CCBIN "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(_nvcc_safe_cxx AND "$ENV{NVCC_CCBIN}" STREQUAL "")
    _nvcc_safe_set_env(NVCC_CCBIN "${_nvcc_safe_cxx}")
  endif()
endfunction()

# A toolkit that was found by searching stays, as CMake's compilers do, until a setting that bears
# on it changes.
function(_nvcc_safe_recall_toolkit settings)
  set(root "${CUDAToolkit_ROOT}")
  if(_nvcc_safe_given_root_dir)
    set(root "${_nvcc_safe_given_root_dir}")
  endif()
  set(grounds "${root}")
  foreach(name toolkit.nvcc toolkit.search gpu.targets gpu.driver)
    string(JSON value GET "${settings}" ${name} value)
    string(APPEND grounds " ${value}")
  endforeach()
  string(SHA1 grounds "${grounds}")

  string(JSON named GET "${settings}" toolkit.nvcc value)
  if(grounds STREQUAL _nvcc_safe_grounds AND EXISTS "${_nvcc_safe_nvcc}")
    _nvcc_safe_set_env(NVCC_SAFE_TOOLKIT_NVCC "${_nvcc_safe_nvcc}")
  elseif(root AND named MATCHES "^(auto|best)$")
    _nvcc_safe_set_env(NVCC_SAFE_TOOLKIT_NVCC "${root}")
  endif()
  set_property(GLOBAL PROPERTY _nvcc_safe_named_toolkit "${named}")
  set(grounds ${grounds} PARENT_SCOPE)
endfunction()

# The build directory's profile.

function(_nvcc_safe_write_setting name value)
  if(value MATCHES "\"")
    file(APPEND "${profile}" "${name} = “${value}”\n")
  else()
    file(APPEND "${profile}" "${name} = \"${value}\"\n")
  endif()
endfunction()

function(_nvcc_safe_write_profile settings nvcc)
  get_property(heading GLOBAL PROPERTY _nvcc_safe_heading)
  file(WRITE "${profile}" "${heading}\n")
  _nvcc_safe_write_setting(toolkit.nvcc "${nvcc}")
  string(JSON count LENGTH "${settings}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON name MEMBER "${settings}" ${index})
    string(JSON value GET "${settings}" ${name} value)
    string(JSON origin GET "${settings}" ${name} origin)
    if(NOT origin STREQUAL "the default" AND NOT name MATCHES "^(toolkit.nvcc|download[.].*)$"
        AND NOT "${name}=${value}" STREQUAL "host.compiler=auto")
      _nvcc_safe_write_setting(${name} "${value}")
    endif()
  endforeach()
endfunction()

function(_nvcc_safe_watch_profiles explanation)
  string(JSON count LENGTH "${explanation}" profiles)
  foreach(index RANGE ${count})
    string(JSON path ERROR_VARIABLE past_end GET "${explanation}" profiles ${index})
    if(EXISTS "${path}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    endif()
  endforeach()
  # One that is yet to be written.
  string(REGEX REPLACE "[[*?]" "[\\0]" directory "${CMAKE_SOURCE_DIR}")
  file(GLOB found CONFIGURE_DEPENDS "${directory}/nvcc-safe.ini")
endfunction()

# What CMake has learnt of the compiler and the toolkit, it would otherwise keep for ever.
function(_nvcc_safe_forget_compiler)
  set(findings "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  if(NOT DEFINED _nvcc_safe_programs AND NOT EXISTS "${findings}")
    return() # a new cache holds only what the user has just put there
  endif()
  file(REMOVE "${findings}")
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^(_cmake_)?CUDAToolkit_|^CUDA_(CUDART|.*_LIBRARY)$")
  list(REMOVE_ITEM names CUDAToolkit_ROOT)
  foreach(name IN LISTS names)
    unset(${name} CACHE)
  endforeach()
endfunction()

# Our list of architectures, for a project that has none.

# Whether a file starts its use of the variable by testing that it is unset, and goes on to set it.
function(_nvcc_safe_has_default result path)
  get_property(answer GLOBAL PROPERTY "_nvcc_safe_has_default ${path}")
  string(FIND "${path}" "${CMAKE_ROOT}/" position)
  if("${answer}" STREQUAL "" AND NOT position EQUAL 0 AND EXISTS "${path}")
    set(name CMAKE_CUDA_ARCHITECTURES)
    file(READ "${path}" text)
    string(REGEX REPLACE "#[^\n]*" "" text "${text}")
    string(FIND "${text}" ${name} position)
    string(SUBSTRING "${text}" 0 ${position} before)
    string(TOUPPER "${before}" before)
    set(answer FALSE)
    # try_compile() fails without a list, so a file that may call it first must be given ours.
    if(text MATCHES "((set|SET) *\\(|APPEND)[ \t\r\n]*${name}[ \t\r\n]"
        AND (before MATCHES "(NOT|DEFINED)[ \t\r\n]+(CACHE{)?$"
          OR (before MATCHES "IF *\\( *(\"\\\${)?$" AND text MATCHES "${name}(}\")? STREQUAL \"\""))
        AND NOT before MATCHES "TRY_(COMPILE|RUN)|CHECK_[A-Z_]+ *\\( *CUDA |CHECK_CUDA_")
      set(answer TRUE)
    endif()
    set_property(GLOBAL PROPERTY "_nvcc_safe_has_default ${path}" ${answer})
  endif()
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Called whenever CMake enters a file or returns to one, and when it reads the list while unset.
#
# The list is left unset until CUDA is enabled, so that a project's own default applies. From then
# on CMake and many projects need a value, and get ours. It is not cached, so that it follows the
# settings, and it is withdrawn within a file that has a default of its own.
function(_nvcc_safe_offer_architectures variable access)
  if(NOT access MATCHES "^(MODIFIED|UNKNOWN_READ)_ACCESS$"
      OR (variable STREQUAL "CMAKE_CUDA_ARCHITECTURES" AND access STREQUAL "MODIFIED_ACCESS"))
    return()
  endif()
  get_property(is_enabled GLOBAL PROPERTY _nvcc_safe_cuda_is_enabled)
  if(NOT is_enabled
      AND NOT CMAKE_CURRENT_LIST_FILE MATCHES "/CMake(Determine)?CUDACompiler\\.cmake$")
    return()
  endif()
  set_property(GLOBAL PROPERTY _nvcc_safe_cuda_is_enabled TRUE)

  get_property(ours GLOBAL PROPERTY _nvcc_safe_architectures)
  _nvcc_safe_has_default(has_default "${CMAKE_CURRENT_LIST_FILE}")
  # `native` asks for what we choose, as -arch=native does, and CMake fails on it with no GPU.
  if(NOT has_default AND (CMAKE_CUDA_ARCHITECTURES STREQUAL "native"
      OR (NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT _nvcc_safe_is_offered)))
    set(CMAKE_CUDA_ARCHITECTURES "${ours}" PARENT_SCOPE)
    set(_nvcc_safe_is_offered TRUE PARENT_SCOPE)
    set_property(GLOBAL PROPERTY _nvcc_safe_was_offered TRUE)
  elseif(has_default AND _nvcc_safe_is_offered AND CMAKE_CUDA_ARCHITECTURES STREQUAL ours)
    unset(CMAKE_CUDA_ARCHITECTURES PARENT_SCOPE)
    unset(_nvcc_safe_is_offered PARENT_SCOPE)
  endif()
endfunction()

# CMake detects the native architectures only once, and cannot do so in a cross build.
function(_nvcc_safe_set_native variable access)
  get_property(targets GLOBAL PROPERTY _nvcc_safe_targets)
  if(targets AND access STREQUAL "MODIFIED_ACCESS"
      AND CMAKE_CURRENT_LIST_FILE MATCHES "/CMakeCUDACompiler\\.cmake$")
    list(TRANSFORM targets APPEND -real)
    set(${variable} "${targets}" PARENT_SCOPE)
  endif()
endfunction()

# At the end of the configure step.

# Gives the targets of a directory and of those under it.
function(_nvcc_safe_list_targets result directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _nvcc_safe_list_targets(more "${child}")
    list(APPEND targets ${more})
  endforeach()
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

function(_nvcc_safe_is_in_all result target)
  get_property(is_own TARGET ${target} PROPERTY EXCLUDE_FROM_ALL SET)
  get_property(excluded TARGET ${target} PROPERTY EXCLUDE_FROM_ALL)
  get_property(directory TARGET ${target} PROPERTY BINARY_DIR)
  while(directory AND NOT is_own AND NOT excluded)
    get_property(excluded DIRECTORY "${directory}" PROPERTY EXCLUDE_FROM_ALL)
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
  if(excluded)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Only a target's own directory may give it a POST_BUILD step, so one target checks them all.
function(_nvcc_safe_check_links targets)
  set(stamps "")
  set(host "")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(EXISTS "${CUDA_HOST_COMPILER}")
    set(host -ccbin "${CUDA_HOST_COMPILER}")
  endif()
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    _nvcc_safe_is_in_all(is_in_all ${target})
    if(NOT is_in_all OR NOT type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      continue()
    endif()
    set(stem "${CMAKE_BINARY_DIR}/CMakeFiles/nvcc-safe/${target}-$<CONFIG>")
    # FindCUDA gives a target its objects as sources.
    set(objects "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,_generated_.*[.]o(bj)?$>")
    set(objects "$<TARGET_OBJECTS:${target}>;${objects}")
    file(GENERATE OUTPUT "${stem}.objects" CONTENT "\"$<JOIN:${objects},\"\n\">\"\n")
    add_custom_command(OUTPUT "${stem}.checked"
      COMMAND "${NvccSafe_EXECUTABLE}" --safe-linked "$<TARGET_FILE:${target}>" "@${stem}.objects"
        ${host}
      COMMAND "${CMAKE_COMMAND}" -E touch "${stem}.checked"
      DEPENDS ${target} "${CMAKE_BINARY_DIR}/CMakeFiles/nvcc-safe/profile"
      COMMENT "Checking ${target} with nvcc-safe" VERBATIM)
    list(APPEND stamps "${stem}.checked")
  endforeach()
  add_custom_target(nvcc-safe-check ALL DEPENDS ${stamps})
endfunction()

# Our list was only a default. It yields to one that the project has cached since; and otherwise
# each call names no target, so that the project's own -gencode flags stand alone. But CMake's LTO
# needs the list.
function(_nvcc_safe_yield_architectures target)
  get_property(ours GLOBAL PROPERTY _nvcc_safe_architectures)
  get_property(list TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  get_property(was_offered GLOBAL PROPERTY _nvcc_safe_was_offered)
  # A target has no list if it was made while ours was not on offer.
  if("${ours}" STREQUAL "" OR NOT ("${list}" MATCHES "^(native)?$"
      OR (was_offered AND list STREQUAL ours)))
    return()
  endif()
  get_property(type CACHE CMAKE_CUDA_ARCHITECTURES PROPERTY TYPE)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  get_property(lto TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION)
  get_property(own_lto TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_${configuration})
  if(type)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
  elseif(lto OR own_lto)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${ours}")
  else()
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES OFF)
  endif()
endfunction()

# Only now is it known whether the project compiles anything through nvcc-safe.
function(_nvcc_safe_report is_used)
  get_property(obstacle GLOBAL PROPERTY _nvcc_safe_find_cuda_obstacle)
  get_property(targets GLOBAL PROPERTY _nvcc_safe_targets)
  list(JOIN targets ", " targets)
  if(obstacle)
    message(NOTICE "nvcc-safe: warning NVS124: find_package(CUDA) bypasses nvcc-safe: ${obstacle}\n"
      "  fix: leave that unset, in a new build directory; -DCUDA_TOOLKIT_ROOT_DIR names a toolkit")
  endif()
  if(is_used)
    message(STATUS "nvcc-safe: using ${_nvcc_safe_nvcc}; unless the project names its own, the "
      "host compiler is ${_nvcc_safe_host} and the GPU targets are ${targets}")
  elseif(NOT obstacle)
    message(STATUS "nvcc-safe: not used, since the project neither enables CUDA nor calls "
      "find_package(CUDA)")
  endif()
endfunction()

function(_nvcc_safe_finish)
  set(profile "${CMAKE_BINARY_DIR}/nvcc-safe.ini")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(is_used GLOBAL PROPERTY _nvcc_safe_serves_find_cuda)
  _nvcc_safe_is_given(has_find_cuda_host CUDA_HOST_COMPILER)
  # Pinned any earlier, it would become CMake's linker too, and an older C++ library with it.
  # FindCUDA needs no pin, because it names the host compiler in every call.
  if(_nvcc_safe_host_to_pin AND NOT CMAKE_CUDA_HOST_COMPILER
      AND NOT (is_used AND (has_find_cuda_host OR NOT CUDA IN_LIST languages))
      AND NOT "${CMAKE_CUDA_FLAGS} ${CUDA_NVCC_FLAGS}" MATCHES "-ccbin|--compiler-bindir")
    _nvcc_safe_write_setting(host.compiler "${_nvcc_safe_host_to_pin}")
  endif()
  # A copy that is touched only when it changes.
  file(READ "${profile}" settings)
  file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/CMakeFiles/nvcc-safe/profile"
    CONTENT "@settings@" @ONLY)

  _nvcc_safe_restore_env()

  _nvcc_safe_list_targets(targets "${CMAKE_BINARY_DIR}")
  if(CUDA IN_LIST languages)
    set(is_used TRUE)
    foreach(target IN LISTS targets)
      # Objects are rebuilt when their command changes, and most choices are not in it.
      set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
        "$<$<COMPILE_LANGUAGE:CUDA>:-DNVCC_SAFE_CHOICES=0x${_nvcc_safe_choices}>")
      _nvcc_safe_yield_architectures(${target})
    endforeach()
  endif()
  _nvcc_safe_report("${is_used}")
  if(is_used AND NvccSafe_CHECK_LINKS)
    _nvcc_safe_check_links("${targets}")
  endif()
endfunction()

# At the start.

# Records the choices that nvcc-safe makes now, and gives the caller `architectures`.
function(_nvcc_safe_choose)
  file(REMOVE "${profile}")
  _nvcc_safe_recall_root_dir()
  _nvcc_safe_recall_variables()
  _nvcc_safe_recall_cxx()
  # A list that `nvcc-safe env` exported is not the user's, and CMake would cache it for good.
  if("$ENV{CUDAARCHS}" STREQUAL "$ENV{CUDAARCHS_FROM_NVCC_SAFE}")
    _nvcc_safe_set_env(CUDAARCHS "")
  endif()
  # A refusal may yet be lifted by the toolkit that is remembered, so `env` is left to report it.
  execute_process(COMMAND "${NvccSafe_EXECUTABLE}" explain --json
    WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_VARIABLE explanation ENCODING UTF-8)
  _nvcc_safe_watch_profiles("${explanation}")
  string(JSON settings GET "${explanation}" settings)
  _nvcc_safe_recall_toolkit("${settings}")

  _nvcc_safe_ask(exports env --json --no-pytorch)
  foreach(name CUDACXX CUDAHOSTCXX CUDAARCHS CUDAToolkit_ROOT)
    string(JSON ${name} ERROR_VARIABLE absent GET "${exports}" ${name})
  endforeach()
  _nvcc_safe_ask(fingerprint --safe-fingerprint)
  _nvcc_safe_write_profile("${settings}" "${CUDACXX}")
  _nvcc_safe_set_env(NVCC_SAFE_PROFILE "${profile}")

  string(REGEX MATCH "\nnvcc: .*\ntargets:" programs "${fingerprint}")
  string(SHA1 programs "${programs}")
  if(NOT programs STREQUAL _nvcc_safe_programs)
    _nvcc_safe_forget_compiler()
  endif()
  string(SHA1 choices "${fingerprint}")
  string(SUBSTRING ${choices} 0 8 choices)
  if(NOT choices STREQUAL _nvcc_safe_choices AND DEFINED _nvcc_safe_choices)
    unset(CUDA_GPU_DETECT_OUTPUT CACHE)
  endif()
  string(JSON named GET "${settings}" host.compiler value)
  set(host_to_pin "")
  if(named STREQUAL "auto" AND _nvcc_safe_cxx AND CUDAHOSTCXX)
    set(host_to_pin "${CUDAHOSTCXX}")
  endif()
  foreach(name grounds programs choices host_to_pin)
    set(_nvcc_safe_${name} "${${name}}" CACHE INTERNAL "")
  endforeach()
  set(_nvcc_safe_nvcc "${CUDACXX}" CACHE INTERNAL "")
  set(_nvcc_safe_host "${CUDAHOSTCXX}" CACHE INTERNAL "")

  string(REGEX MATCH "\ntargets:[^\n]*" targets "${fingerprint}")
  string(REGEX MATCHALL "[0-9]+[af]?" targets "${targets}")
  list(REMOVE_DUPLICATES targets)
  string(JSON declared GET "${settings}" gpu.targets value)
  string(COMPARE NOTEQUAL "${declared}" auto targets_are_declared)
  set(root "${CUDAToolkit_ROOT}")
  foreach(name exports root targets targets_are_declared)
    set_property(GLOBAL PROPERTY _nvcc_safe_${name} "${${name}}")
  endforeach()
  set(architectures "${CUDAARCHS}" PARENT_SCOPE)
endfunction()

function(_nvcc_safe_warn_unused cause fix)
  message(NOTICE
    "nvcc-safe: warning NVS123: the CMake module does nothing in this build: ${cause}\n"
    "  fix: ${fix}")
endfunction()

function(_nvcc_safe_start)
  set(status 0)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --safe-version
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(CMAKE_CUDA_COMPILER AND status EQUAL 0)
    list(GET CMAKE_CUDA_COMPILER 0 program)
    find_program(NvccSafe_EXECUTABLE "${program}" REQUIRED)
  else()
    find_program(NvccSafe_EXECUTABLE nvcc-safe REQUIRED
      HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin"
        "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../Scripts")
  endif()

  if(NOT status EQUAL 0)
    _nvcc_safe_warn_unused("CMAKE_CUDA_COMPILER is ${CMAKE_CUDA_COMPILER}"
      "leave that unset, in a new build directory; NVCC_SAFE_TOOLKIT_NVCC names a toolkit")
    return()
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    _nvcc_safe_warn_unused("CUDA is enabled already" "load the module before that")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${NvccSafe_EXECUTABLE}" CACHE FILEPATH "CUDA compiler")

  set(profile "${CMAKE_BINARY_DIR}/nvcc-safe.ini")
  set(heading "# Written by NvccSafe.cmake at each configure step. Edits here are lost.")
  set_property(GLOBAL PROPERTY _nvcc_safe_heading "${heading}")
  set(first_line "${heading}")
  if(EXISTS "${profile}")
    file(STRINGS "${profile}" first_line LIMIT_COUNT 1)
  endif()
  if(CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR OR NOT first_line STREQUAL heading)
    _nvcc_safe_warn_unused("${profile} would be overwritten"
      "build in a directory of its own, with your profile in the source tree")
    return()
  endif()
  _nvcc_safe_choose()

  get_property(root GLOBAL PROPERTY _nvcc_safe_root)
  set(CUDAToolkit_ROOT "${root}" PARENT_SCOPE)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "" AND architectures)
    if((architectures MATCHES "[0-9]a" AND CMAKE_VERSION VERSION_LESS 3.25.1)
        OR (architectures MATCHES "[0-9]f" AND CMAKE_VERSION VERSION_LESS 4.1))
      set(architectures OFF) # this CMake may refuse them, so nvcc-safe adds them to each call
    endif()
    set_property(GLOBAL PROPERTY _nvcc_safe_architectures "${architectures}")
    # CMake forbids a watch on CMAKE_CURRENT_LIST_FILE, and sets this just after it.
    variable_watch(CMAKE_CURRENT_LIST_DIR _nvcc_safe_offer_architectures)
    variable_watch(CMAKE_CUDA_ARCHITECTURES _nvcc_safe_offer_architectures)
  endif()
  variable_watch(CMAKE_CUDA_ARCHITECTURES_NATIVE _nvcc_safe_set_native)
  variable_watch(CMAKE_CURRENT_LIST_DIR _nvcc_safe_serve_find_cuda)
  variable_watch(CUDA_NVCC_COMPILE_DEFINITIONS _nvcc_safe_define_choices)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _nvcc_safe_finish)
endfunction()

_nvcc_safe_start()
cmake_policy(POP)
