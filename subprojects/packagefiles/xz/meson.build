# liblzma's decoder alone, with no threads.
project('xz', 'c', version: '5.8.1', default_options: ['warning_level=0', 'werror=false'])

folders = ['src/common', 'src/liblzma/api', 'src/liblzma/rangecoder']
sources = []
foreach folder, names : {
  'check': ['check', 'crc32_fast', 'crc64_fast', 'sha256'],
  'common': [
    'alone_decoder', 'block_decoder', 'block_header_decoder', 'block_util', 'common',
    'filter_common', 'filter_decoder', 'filter_flags_decoder', 'index_hash', 'stream_decoder',
    'stream_flags_common', 'stream_flags_decoder', 'vli_decoder', 'vli_size',
  ],
  'delta': [],
  'lz': ['lz_decoder'],
  'lzma': ['lzma2_decoder', 'lzma_decoder'],
  'simple': ['simple_coder', 'simple_decoder', 'x86'],
}
  folders += 'src/liblzma' / folder
  foreach name : names
    sources += 'src/liblzma' / folder / name + '.c'
  endforeach
endforeach

features = ['-D_GNU_SOURCE'] + (host_machine.endian() == 'big' ? ['-DWORDS_BIGENDIAN'] : [])
foreach name : [
  'CHECK_CRC32', 'CHECK_CRC64', 'CHECK_SHA256', 'DECODERS', 'DECODER_LZMA1', 'DECODER_LZMA2',
  'DECODER_X86', 'INTTYPES_H', 'STDBOOL_H', 'STDINT_H',
]
  features += '-DHAVE_' + name
endforeach

lzma_dep = declare_dependency(
  link_with: static_library('lzma', sources, c_args: features, include_directories: folders),
  include_directories: include_directories('src/liblzma/api', is_system: true),
)
