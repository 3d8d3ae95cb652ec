# Bounds checks for shaders. A test links shader_checks, and any other program can preload libshader_bounds.so.
add_library(shader_checks OBJECT instrument.c interpose.c)
set_target_properties(shader_checks PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(shader_checks SYSTEM PRIVATE $<TARGET_PROPERTY:myriad_dependencies,INTERFACE_INCLUDE_DIRECTORIES>)
add_library(shader_bounds MODULE $<TARGET_OBJECTS:shader_checks>)
set_target_properties(shader_bounds PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_command(OUTPUT faulty.inc DEPENDS faulty.comp VERBATIM
  COMMAND ${GLSLC} --target-env=vulkan1.3 -g -mfmt=c -I ${PROJECT_SOURCE_DIR}/src
          -o faulty.inc ${CMAKE_CURRENT_SOURCE_DIR}/faulty.comp)
add_executable(test_bounds test_bounds.c faulty.inc)
target_include_directories(test_bounds PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME test_bounds COMMAND test_bounds)
set_tests_properties(test_bounds PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment}")
target_link_libraries(test_bounds PRIVATE test_support)

foreach(name test_bounds test_damaged_packs)
  target_link_libraries(${name} PRIVATE shader_checks)
endforeach()
