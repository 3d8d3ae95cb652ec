# Each test_*.c is one cmocka program. support/ holds the references and fixtures that they share.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_path(VALIDATION_LAYERS VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC
  MYRIAD_PROGRAM="${PROJECT_BINARY_DIR}/myriad" MYRIAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC myriad_internal PkgConfig::CMOCKA)

# The fuzz targets, to replay findings. Nothing links main.c, which is here to be checked and linted.
file(GLOB fuzz_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/fuzz/*.c)
add_library(fuzz_targets STATIC ${fuzz_sources})
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/fuzz)
target_link_libraries(fuzz_targets PRIVATE test_support myriad_commands)

set(test_environment
  MYRIAD_VALIDATE=1
  VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1
  VK_ADD_LAYER_PATH=${VALIDATION_LAYERS}
  XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0
  UBSAN_OPTIONS=print_stacktrace=1)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(NOT MYRIAD_WINDOW)
  list(FILTER test_sources EXCLUDE REGEX "/test_view(_life)?\\.c$")
endif()
foreach(source IN LISTS test_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  if(name MATCHES "^test_(findings|damaged_packs|pack_file)$")
    target_link_libraries(${name} PRIVATE fuzz_targets)
  endif()
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment}")
endforeach()
if(MYRIAD_WINDOW)
  add_dependencies(test_view myriad_window)
  add_dependencies(test_view_life myriad_window)
endif()

find_file(CPU_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d REQUIRED)
target_compile_definitions(test_examples PRIVATE
  MYRIAD_EXAMPLES="${PROJECT_BINARY_DIR}" MYRIAD_CPU_MANIFEST="${CPU_MANIFEST}")
add_dependencies(test_examples picture mesh instances vulkan_host)

set(MYRIAD_RELEASE_BUILD ${PROJECT_BINARY_DIR} CACHE PATH "The build, without sanitizers, that test_install installs")
add_test(NAME test_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${MYRIAD_RELEASE_BUILD})
set(tools CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
  NM=${CMAKE_NM} PKG_CONFIG=${PKG_CONFIG_EXECUTABLE})
set_tests_properties(test_install PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment};${tools}")
add_subdirectory(hard)
add_subdirectory(bounds)
