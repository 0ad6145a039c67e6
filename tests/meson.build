if on_windows
  if get_option('tests').enabled()
    subdir('windows')
  endif
  subdir_done()
endif

if get_option('tests').disabled()
  subdir_done()
endif

# The stand-in is not sanitized, because programs without a sanitizer's runtime load it.
shared_module('standin-driver', 'standins/driver.c', override_options: ['b_sanitize=none'])
executable('list-images', 'tools/list_images.c', dependencies: core)
executable('supply', 'tools/supply.c', dependencies: core)
executable('list-options', 'tools/list_options.c', dependencies: core)

cmocka = dependency('cmocka', required: get_option('tests'), static: false)
if not cmocka.found()
  subdir_done()
endif

support = static_library(
  'support',
  files('unit/stanza_mistakes.c', 'unit/stanzas.c', 'unit/support.c'),
  dependencies: [core, cmocka],
)
foreach name : [
  'args',
  'base',
  'device_code',
  'doctor',
  'fuzz',
  'judge',
  'known_failures',
  'launch',
  'memory_budget',
  'outputs',
  'overlap',
  'plan_files',
  'plan_host',
  'plan_narrowing',
  'plan_properties',
  'plan_target_repairs',
  'plan_targets',
  'plan_toolkit',
  'plan_windows',
  'provision',
  'retry',
  'run',
  'settings',
  'template',
  'timeline',
  'visibility',
]
  test(
    name,
    executable('test-' + name, 'unit/test_@0@.c'.format(name), link_with: support, dependencies: [core, cmocka]),
    protocol: 'tap',
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'UBSAN_OPTIONS': 'halt_on_error=1', 'LC_ALL': 'C.UTF-8'},
    timeout: 120,
  )
endforeach
