# myriad-fuzz: every target in one libFuzzer program, from the sources that need no GPU. scripts/fuzz builds it.
cmake_minimum_required(VERSION 3.25)
project(myriad_fuzz LANGUAGES C CXX)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)

include(${root}/cmake/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${root} ${root}/src/*.c ${root}/src/*.cpp ${root}/fuzz/*.c)
list(FILTER sources INCLUDE REGEX "^fuzz/|^src/(base|image|import|pack|scene)/|^src/life/(float_text|link|rules|state)")
list(APPEND sources app/console.c app/frames.c app/values.c)
list(TRANSFORM sources PREPEND ${root}/)

set(sanitizers -fsanitize=fuzzer,address,undefined)
add_executable(myriad-fuzz ${sources})
target_include_directories(myriad-fuzz PRIVATE ${root}/include ${root}/src ${root}/app)
target_compile_definitions(myriad-fuzz PRIVATE _GNU_SOURCE MYRIAD_VERSION="fuzz" MYRIAD_SOURCE_DIR="${root}")
target_compile_options(myriad-fuzz PRIVATE
  -gline-tables-only -ffp-contract=off -fno-omit-frame-pointer ${sanitizers} -fno-sanitize-recover=all)
target_link_options(myriad-fuzz PRIVATE ${sanitizers} LINKER:--wrap=file_map_open,--wrap=file_read_open)
target_link_libraries(myriad-fuzz PRIVATE myriad_dependencies)
