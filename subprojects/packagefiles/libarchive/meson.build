# What reads a tar.xz file, for Linux alone.
project('libarchive', 'c', version: '3.7.4', default_options: ['warning_level=0', 'werror=false'])

features = {'SIZEOF_WCHAR_T': 4, '_GNU_SOURCE': 1}
foreach name : [
  'DECL_INT32_MAX', 'DECL_INT32_MIN', 'DECL_INT64_MAX', 'DECL_INT64_MIN', 'DECL_INTMAX_MAX',
  'DECL_INTMAX_MIN', 'DECL_SIZE_MAX', 'DECL_SSIZE_MAX', 'DECL_UINT32_MAX', 'DECL_UINT64_MAX',
  'DECL_UINTMAX_MAX', 'EILSEQ', 'ERRNO_H', 'FCNTL_H', 'INTTYPES_H', 'LIBLZMA', 'LIMITS_H', 'LZMA_H',
  'MBRTOWC', 'MKSTEMP', 'STDINT_H', 'STDLIB_H', 'STRING_H', 'SYS_STAT_H', 'SYS_SYSMACROS_H',
  'SYS_TYPES_H', 'UNISTD_H', 'WCHAR_H', 'WCRTOMB', 'WCSCPY', 'WCSLEN', 'WMEMCMP', 'WMEMCPY', 'WMEMMOVE',
]
  features += {'HAVE_' + name: 1}
endforeach
configure_file(output: 'config.h', configuration: features + {'MAJOR_IN_SYSMACROS': 1})

sources = []
foreach name : [
  'acl', 'check_magic', 'entry', 'entry_sparse', 'entry_xattr', 'read', 'read_open_filename',
  'read_support_filter_xz', 'read_support_format_tar', 'string', 'string_sprintf', 'util', 'virtual',
]
  sources += 'libarchive/archive_@0@.c'.format(name)
endforeach

libarchive_dep = declare_dependency(
  link_with: static_library(
    'archive',
    sources,
    c_args: '-DHAVE_CONFIG_H',
    dependencies: dependency('liblzma'),
  ),
  include_directories: include_directories('libarchive', is_system: true),
)
