name: myriad
channels:
  - conda-forge
dependencies:
  # Build and test
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - cmocka >=2
  - clang-tools 22.* # pinned: each release formats a little differently
  - clang-22 # libFuzzer, and the built-in headers that clang-tidy needs
  # Vulkan, and the driver that runs it on a CPU
  - libvulkan-headers >=1.4
  - libvulkan-loader >=1.4
  - vulkan-validation-layers >=1.4
  - vulkan-memory-allocator >=3.3,<4
  - shaderc
  - mesa-lavapipe >=26.2
  # Geometry
  - meshoptimizer >=1.0,<2
  - draco >=1.5,<2
  - xxhash >=0.8,<1
  # Windows
  - glfw >=3.4,<4
  - imgui >=1.92.8,<1.93
  - xorg-libx11
  - xorg-xorgproto
  - font-ttf-ubuntu
  - xdotool # drives them in the tests
  # Files
  - jansson >=2.14,<3
  - simdjson >=4,<5
  - assimp >=6,<7
  - libpng >=1.6,<2
  - zlib # which libpng names to pkg-config
  - isa-l >=2.31,<3
  - libdeflate >=1.20,<2
  - libjpeg-turbo >=3,<4
  - libwebp-base >=1.3,<2
  - openexr >=3.3,<4
  - ffmpeg >=7 # run as a child process, for video
