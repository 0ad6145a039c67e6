{% set version = load_file_regex(
    load_file="../../meson.build", regex_pattern="\n  version: '(.+)'", from_recipe_dir=True
).group(1) %}

package:
  name: nvcc-safe
  version: "{{ version }}"

source:
  path: ../..

build:
  number: 0
  skip: true  # [not linux]
  # The executable needs only the C library.
  ignore_run_exports_from:
    - {{ compiler("c") }}
    - {{ compiler("cxx") }}

requirements:
  build:
    - {{ compiler("c") }}
    # This supplies libstdc++'s demangler.
    - {{ compiler("cxx") }}
    - {{ stdlib("c") }}
    - meson
    - ninja
    - pkg-config
    - python

test:
  commands:
    - test "$(nvcc-safe --safe-version)" = "nvcc-safe {{ version }}"
    - test "$("$PREFIX/libexec/nvcc-safe/nvcc" --safe-version)" = "nvcc-safe {{ version }}"
    - test -f "$PREFIX/share/cmake/NvccSafe/NvccSafeConfig.cmake"
    # An rpath in the embedded library would show here.
    - test "$(grep -cF "$PREFIX" "$PREFIX/bin/nvcc-safe")" = 0

about:
  summary: A drop-in nvcc that fits a CUDA build to the machine
  license: MIT AND 0BSD AND BSD-2-Clause AND BSD-3-Clause AND Zlib
  license_file:
    - LICENSE
    - packaging/licenses/
