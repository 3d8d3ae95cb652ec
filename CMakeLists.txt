cmake_minimum_required(VERSION 3.25)
file(STRINGS include/myriad/core.h version REGEX "^#define MYR_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(myriad VERSION ${version} DESCRIPTION "A real-time rendering engine for very large scenes" LANGUAGES C CXX)

include(CMakeDependentOption)
include(GNUInstallDirs)
option(MYRIAD_PROGRAMS "Build the command line as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(MYRIAD_WINDOW "Build myriad-window, which `view` and `life` open their windows with" ON
  MYRIAD_PROGRAMS OFF)
cmake_dependent_option(MYRIAD_TESTS "Build the tests and the examples" OFF MYRIAD_PROGRAMS OFF)
option(MYRIAD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MYRIAD_WERROR "Treat warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo, Debug, or None for flags of your own" FORCE)
endif()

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

include(cmake/dependencies.cmake)
include(cmake/library.cmake)
if(MYRIAD_PROGRAMS)
  include(cmake/program.cmake)
endif()
if(MYRIAD_WINDOW)
  include(cmake/window.cmake)
endif()

if(MYRIAD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
