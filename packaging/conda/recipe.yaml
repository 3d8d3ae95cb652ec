# For rattler-build; docs/install.md has the commands. It builds this checkout, or the repository at MYRIAD_GIT_URL.
# tests/install.sh checks that the version is the library's, and that the bounds are those of environment.yml.
context:
  git_url: ${{ env.get("MYRIAD_GIT_URL", default="") }}

package:
  name: myriad
  version: 0.1.0

source:
  - if: git_url != ""
    then:
      git: ${{ git_url }}
      rev: ${{ env.get("MYRIAD_GIT_REV", default="HEAD") }}
    else:
      path: ../..

build:
  number: 0
  script:
    # What is needed only at run time is named by where it will be. Conda rewrites these paths for each environment.
    - cmake -B conda-build -G Ninja ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_PREFIX_PATH="$PREFIX"
        -DMYRIAD_CPU_DRIVER="$PREFIX/lib/libvulkan_lvp.so" -DMYRIAD_FFMPEG="$PREFIX/bin/ffmpeg"
        -DMYRIAD_FONTS="$PREFIX/fonts"
    - cmake --build conda-build -j "$CPU_COUNT"
    - cmake --install conda-build

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
    - pkg-config
    - shaderc
  host:
    - libvulkan-headers >=1.4
    - libvulkan-loader >=1.4
    - vulkan-memory-allocator >=3.3,<4
    - meshoptimizer >=1.0,<2
    - draco >=1.5,<2
    - xxhash >=0.8,<1
    - glfw >=3.4,<4
    - imgui >=1.92.8,<1.93
    - xorg-libx11
    - xorg-xorgproto
    - jansson >=2.14,<3
    - simdjson >=4,<5
    - assimp >=6,<7
    - libpng >=1.6,<2
    - zlib
    - isa-l >=2.31,<3
    - libdeflate >=1.20,<2
    - libjpeg-turbo >=3,<4
    - libwebp-base >=1.3,<2
    - openexr >=3.3,<4
  # The other libraries above add themselves.
  run:
    - ${{ pin_compatible("draco", upper_bound="x.x") }}
    - ${{ pin_compatible("meshoptimizer", upper_bound="x.x") }}
    - mesa-lavapipe >=26.2
    - ffmpeg >=7
    - font-ttf-ubuntu
    - libvulkan-headers >=1.4
  run_exports:
    - ${{ pin_subpackage("myriad", upper_bound="x.x") }}

tests:
  - script:
      - myriad render "$PREFIX/share/myriad/examples/knots.json" -o knots.mp4 --size 160x90 --frames 0-1 --device cpu
      - myriad view --help

about:
  summary: A real-time rendering engine for very large scenes
  license: MIT
  license_file: LICENSE
