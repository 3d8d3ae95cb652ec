name: myriad-web
channels:
  - conda-forge
dependencies:
  # Pinned: conda-forge's 4.0.9 comes with a Binaryen that is too old to link with it.
  - emscripten 3.1.58
  - nodejs >=22
  - shaderc
  - spirv-tools
  - cmake >=3.25
  - ninja
