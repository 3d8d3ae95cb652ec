# The sources are compiled once, as myriad_objects, and linked twice: myriad::myriad is the shared library and
# myriad::static the static one. Both export only the names that begin with myr_.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/gpu/webgpu/[^/]*$") # web/CMakeLists.txt builds these
add_library(myriad_objects OBJECT ${library_sources})
set_target_properties(myriad_objects PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(myriad_objects PUBLIC include src)
target_link_libraries(myriad_objects PUBLIC myriad_dependencies)
target_compile_definitions(myriad_objects PRIVATE MYRIAD_VERSION="${PROJECT_VERSION}")
# objcopy cannot make GCC's unique symbols local.
target_compile_options(myriad_objects PRIVATE
  -fno-semantic-interposition $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
set_property(SOURCE src/gpu/instance.c APPEND PROPERTY COMPILE_DEFINITIONS MYRIAD_CPU_DRIVER="${MYRIAD_CPU_DRIVER}")
include(cmake/shaders.cmake)

# Descriptors grow between minor versions, so those have different sonames.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
add_library(myriad_shared SHARED)
set_target_properties(myriad_shared PROPERTIES OUTPUT_NAME myriad EXPORT_NAME myriad LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(myriad_shared PRIVATE myriad_objects)
target_link_options(myriad_shared PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
add_library(myriad::myriad ALIAS myriad_shared)

# The archive holds one object, in which all other names are local, so a host may have its own VMA or gpu_begin. Section
# groups are dissolved, or the linker would discard Myriad's copy of a template that the host has too.
set(sealed ${PROJECT_BINARY_DIR}/myriad.o)
add_custom_command(OUTPUT ${sealed}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${sealed} $<TARGET_OBJECTS:myriad_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=myr_* ${sealed}
  DEPENDS myriad_objects $<TARGET_OBJECTS:myriad_objects> COMMAND_EXPAND_LISTS VERBATIM)
add_library(myriad STATIC ${sealed})
set_target_properties(myriad PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)
set(runtime_libraries stdc++ m dl pthread)
target_link_libraries(myriad INTERFACE ${dependency_files} ${runtime_libraries})
add_library(myriad::static ALIAS myriad)

foreach(library myriad myriad_shared)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

# For tests and fuzzers: every name, and the headers of src/.
add_library(myriad_internal EXCLUDE_FROM_ALL)
target_link_libraries(myriad_internal PUBLIC myriad_objects)
