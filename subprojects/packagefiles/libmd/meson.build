# SHA-2 alone.
project('libmd', 'c', version: '1.1.0', default_options: ['warning_level=0', 'werror=false'])

configure_file(output: 'config.h', configuration: {'WORDS_BIGENDIAN': host_machine.endian() == 'big'})

libmd_dep = declare_dependency(
  link_with: static_library('md', 'src/sha2.c', include_directories: 'include'),
  include_directories: include_directories('include', is_system: true),
)
