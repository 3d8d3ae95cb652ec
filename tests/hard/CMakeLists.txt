# Tests of hard use. The linker sends their calls, and the library's, through the wrappers in faults.c.
file(STRINGS faults.c wrappers REGEX "^[A-Z_]*WRAP\\(")
list(TRANSFORM wrappers REPLACE "^[A-Z_]*WRAP\\(([A-Za-z_]+).*" "LINKER:--wrap=\\1")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults.c)

# Not myriad_commands' own link to the library, whose inner names are hidden.
add_library(test_faults OBJECT faults.c command.c)
target_include_directories(test_faults PRIVATE ${PROJECT_SOURCE_DIR}/app)
target_link_libraries(test_faults PUBLIC $<TARGET_FILE:myriad_commands> test_support)
target_link_options(test_faults INTERFACE ${wrappers})
add_dependencies(test_faults myriad_commands)

foreach(name test_full_disk test_gpu_faults test_killed_build test_long_run)
  add_executable(${name} ${name}.c)
  # The objects themselves, as calls from within a shared library would not be wrapped.
  target_link_libraries(${name} PRIVATE test_faults myriad_objects)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment}")
endforeach()

# races.cmake runs this one. Here it gets strict warnings and a compile command for the linter.
add_library(test_races_checked OBJECT test_races.c)
target_link_libraries(test_races_checked PRIVATE test_support)
