cmake_minimum_required(VERSION 3.25)
project(myriad VERSION 0.1.0 LANGUAGES C CXX)

option(MYRIAD_TESTS "Build the tests" OFF)
option(MYRIAD_WINDOW "Build myriad-window, which `view` and `life` open their windows with" ON)
option(MYRIAD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MYRIAD_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
# No contraction: packs must not depend on whether the processor has fused multiply-add.
add_compile_options(-fno-math-errno -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
  -Wno-sign-conversion -Wno-missing-field-initializers -Wformat=2 -Wundef -Wvla
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>" $<$<BOOL:${MYRIAD_WERROR}>:-Werror>)
if(MYRIAD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(OpenEXR REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  jansson libdeflate libpng libturbojpeg libwebp libxxhash vulkan)
# Their pkg-config files are broken.
find_library(ASSIMP assimp REQUIRED)
find_library(DRACO draco REQUIRED)
target_link_libraries(PkgConfig::LIBRARIES INTERFACE ${ASSIMP} ${DRACO} OpenEXR::OpenEXRCore)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/gpu/webgpu/[^/]*$") # web/CMakeLists.txt builds these
add_library(myriad ${library_sources})
target_include_directories(myriad PUBLIC include PRIVATE src)
target_compile_definitions(myriad PRIVATE MYRIAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(myriad PRIVATE PkgConfig::LIBRARIES meshoptimizer::meshoptimizer Threads::Threads m)

include(cmake/shaders.cmake)
include(cmake/cpu_driver.cmake)

# The programs see include/ and not src/, so they can use nothing but the public API.
file(GLOB command_sources CONFIGURE_DEPENDS app/*.c bench/*.c)
list(REMOVE_ITEM command_sources ${PROJECT_SOURCE_DIR}/app/main.c)
add_library(myriad_commands STATIC ${command_sources})
target_include_directories(myriad_commands PUBLIC app bench)
target_link_libraries(myriad_commands PUBLIC myriad PkgConfig::LIBRARIES meshoptimizer::meshoptimizer Threads::Threads m)
add_executable(myriad_program app/main.c)
set_target_properties(myriad_program PROPERTIES OUTPUT_NAME myriad)
target_link_libraries(myriad_program PRIVATE myriad_commands)
# The program runs with no environment activated, so it is told where the environment's ffmpeg is.
find_program(MYRIAD_FFMPEG ffmpeg REQUIRED)
set_property(SOURCE app/video.c APPEND PROPERTY COMPILE_DEFINITIONS MYRIAD_FFMPEG="${MYRIAD_FFMPEG}")

if(MYRIAD_WINDOW)
  include(cmake/window.cmake)
endif()

if(MYRIAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
