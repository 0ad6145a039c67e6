# The programs that the tests under Wine run. Only the 64-bit mingw build makes them.
standins = '../standins/windows/'
lenient = ['warning_level=1', 'werror=false']
quiet = ['-Wno-conversion', '-Wno-write-strings', '-Wno-format-nonliteral']

executable('launch', 'launch.c')
executable('round-trip', 'round_trip.c', dependencies: core, link_args: '-municode')
executable('options-text', 'options_text.c', dependencies: core)
executable('nvcc', standins + 'nvcc.c', override_options: lenient, c_args: quiet)
executable('pip', standins + 'pip.c')
executable('curl', standins + 'curl.c', link_args: '-lurlmon')
version = import('windows').compile_resources(standins + 'version.rc')
executable('vswhere', standins + 'vswhere.c')
executable('cl', standins + 'cl.c', version)
executable('no-short-names', '../../src/main.c', standins + 'no_short_names.c', dependencies: core)
shared_module('nvcuda', '../standins/driver.c', name_prefix: '', c_args: '-DSIGKILL=SIGABRT')
