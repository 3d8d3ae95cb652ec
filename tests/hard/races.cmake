# The target `races` builds test_races with ThreadSanitizer and runs it. That cannot be mixed with AddressSanitizer, so
# it belongs to an ordinary build, and compiles again only the folders whose code runs on several threads.
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  return()
endif()

file(GLOB threaded_sources CONFIGURE_DEPENDS src/base/*.c src/image/*.c src/import/*.c src/pack/*.c)
foreach(name geometry/page_pool geometry/residency geometry/streamer geometry/texture_cache scene/cells scene/model_slot
    scene/sort)
  list(APPEND threaded_sources src/${name}.c)
endforeach()
set(support tests/support/shape_files.c tests/support/shapes.c tests/support/stage.c tests/support/test.c)

# The archive supplies only what the instrumented objects do not define.
add_library(myriad_uninstrumented STATIC EXCLUDE_FROM_ALL)
target_link_libraries(myriad_uninstrumented PUBLIC myriad_objects)

add_executable(test_races EXCLUDE_FROM_ALL tests/hard/test_races.c ${support} ${threaded_sources})
target_include_directories(test_races PRIVATE tests)
target_compile_definitions(test_races PRIVATE $<TARGET_PROPERTY:myriad_objects,COMPILE_DEFINITIONS>)
target_compile_options(test_races PRIVATE -fsanitize=thread -O1 -g1)
target_link_options(test_races PRIVATE -fsanitize=thread LINKER:--wrap=mmap LINKER:--wrap=sched_getaffinity)
target_link_libraries(test_races PRIVATE myriad_uninstrumented PkgConfig::CMOCKA)

add_custom_target(races USES_TERMINAL COMMAND ${CMAKE_COMMAND} -E env
  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/races-cache
  TSAN_OPTIONS=halt_on_error=1:suppressions=${CMAKE_CURRENT_LIST_DIR}/races.supp
  $<TARGET_FILE:test_races>)
add_dependencies(races test_races)
