project(
  'nvcc-safe',
  'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: [
    'c_std=c11',
    'warning_level=3',
    'buildtype=debugoptimized',
    # One file is the whole product, and each shared library would slow every compile's start.
    'prefer_static=true',
    'b_vscrt=mt',
  ],
)

compiler = meson.get_compiler('c')
add_project_arguments(
  compiler.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
  ),
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DNVCC_SAFE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

on_windows = host_machine.system() == 'windows'
if host_machine.system() == 'darwin'
  # macOS has no libstdc++, and its C++ library is only shared.
  demangler = declare_dependency(link_args: '-lc++')
else
  demangler = compiler.find_library('stdc++', required: not on_windows)
endif
libraries = [
  dependency('inih'),
  dependency('jansson'),
  dependency('liblz4'),
  dependency('libmd'),
  dependency('libzstd'),
  dependency('minizip'),
  dependency('zlib'),
  demangler,
]
# NVIDIA's archives for Windows are zip files, and it has none for macOS.
reads_tar = host_machine.system() == 'linux'
if reads_tar
  libarchive = [dependency('libarchive')]
  # pkg-config names the libraries for all of its formats, although tar.xz needs only liblzma.
  if libarchive[0].type_name() != 'internal'
    alone = [compiler.find_library('archive'), dependency('liblzma')]
    libarchive = compiler.has_function('archive_read_support_format_tar', dependencies: alone) ? alone : libarchive
  endif
  libraries += libarchive
endif
if on_windows
  add_project_arguments('-D_WIN32_WINNT=0x0601', '-D_CRT_SECURE_NO_WARNINGS', language: 'c')
  # mingw's isnan() and its kin draw that warning.
  add_project_arguments(compiler.get_supported_arguments('/utf-8', '-Wno-float-conversion'), language: 'c')
  add_project_link_arguments(compiler.get_supported_link_arguments('-static'), language: 'c')
  libraries += declare_dependency(link_args: ['-ladvapi32', '-lversion'])
else
  libraries += [dependency('iconv', static: false), dependency('dl', static: false)]
endif

includes = include_directories('include')

# `exec` preloads this into other programs, which have no sanitizer's runtime.
preload_library = []
if host_machine.system() == 'linux'
  preload_library = shared_library(
    'nvcc-safe-preload',
    files(
      'src/os/posix/preload_library.c',
      'src/os/posix/preload_python.c',
      'src/os/posix/preload_steps.c',
    ),
    name_prefix: '',
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
    # It also enters programs that bring an older glibc. Linked without libc, it asks for no symbol
    # version. Before glibc 2.34, dlsym() is in libdl.
    link_args: ['-s', '-nodefaultlibs']
    + compiler.get_supported_link_arguments('-Wl,--no-as-needed,-l:libdl.so.2', '-Wl,-z,nopack-relative-relocs'),
    override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lundef=false'],
  )
endif

embedded = custom_target(
  'embedded',
  input: [preload_library] + files(
    'conf/archives.tsv',
    'conf/archs.tsv',
    'conf/cmake/nvToolsExt.cmake',
    'conf/conda_packages.tsv',
    'conf/failures.ini',
    'conf/failures/facts.tsv',
    'conf/failures/gpu_features.tsv',
    'conf/failures/header_conflicts.tsv',
    'conf/failures/newer_options.tsv',
    'conf/failures/removed_api.tsv',
    'conf/failures/removed_pytorch_api.tsv',
    'conf/failures/standard_headers.tsv',
    'conf/gpu_names.tsv',
    'conf/init/clangd.yaml',
    'conf/init/empty.h',
    'conf/init/native.ini',
    'conf/init/pinned.ini',
    'conf/init/presets.json',
    'conf/init/profile.ini',
    'conf/init/rules.mk',
    'conf/init/rules.pri',
    'conf/installers.tsv',
    'conf/libraries.tsv',
    'conf/messages.tsv',
    'conf/msbuild/CMakeUserPresets.json',
    'conf/msbuild/Directory.Build.targets',
    'conf/msbuild/custom-build-tool.txt',
    'conf/msbuild/nvcc-safe.props',
    'conf/msbuild/nvcc-safe.targets',
    'conf/msbuild_flags.tsv',
    'conf/old_api.tsv',
    'conf/old_api/common.h',
    'conf/old_api/cub.h',
    'conf/old_api/cufft.h',
    'conf/old_api/cusparse.h',
    'conf/old_api/driver.h',
    'conf/old_api/entry_points.tsv',
    'conf/old_api/pytorch.h',
    'conf/old_api/runtime.h',
    'conf/old_api/thc.h',
    'conf/overlay/c++config.h',
    'conf/overlay/floatn.h',
    'conf/profiles/cluster.ini',
    'conf/profiles/container.ini',
    'conf/profiles/release.ini',
    'conf/profiles/workstation.ini',
    'conf/python/watch_pytorch.py',
    'conf/runtime_symbols.tsv',
    'conf/system_toolkits.tsv',
    'conf/toolkits.tsv',
    'conf/toolsets.tsv',
    'kernels/smoke.cu',
  ),
  output: 'embedded_files.c',
  command: [find_program('scripts/embed.py'), '@OUTPUT@', meson.project_source_root(), '@INPUT@'],
)

message_classes = custom_target(
  'message-classes',
  output: 'message_classes.c',
  command: [find_program('scripts/messages.py'), 'classes'],
  depend_files: 'conf/messages.tsv',
  capture: true,
)

subdir('src')

core = declare_dependency(
  link_with: static_library(
    'core',
    [sources, embedded, message_classes],
    include_directories: includes,
    dependencies: libraries,
  ),
  include_directories: includes,
  dependencies: libraries,
)

# These save page faults and symbol lookups at each start.
link_arguments = host_machine.system() == 'linux' ? ['-Wl,--gc-sections', '-Wl,-z,now'] : []
# meson-python copies files from the build directory, so Meson's `strip` option has no effect.
link_arguments += get_option('wheel') ? ['-s'] : []

executable(
  'nvcc-safe',
  'src/main.c',
  dependencies: core,
  link_args: compiler.get_supported_link_arguments(link_arguments),
  install: true,
)

subdir('packaging')
subdir('tests')
