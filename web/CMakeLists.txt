# The page, as site/ in the build folder. scripts/web configures this with Emscripten's toolchain file.
cmake_minimum_required(VERSION 3.25)
project(myriad_web LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_USE_RESPONSE_FILE_FOR_INCLUDES OFF)
cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH root)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(site ${PROJECT_BINARY_DIR}/site)

set(shared_sources
  base/error.c base/maths.c base/memory.c compute/scan.c compute/sort.c graph/execute.c graph/graph.c import/text.c
  life/draw.c life/edit.c life/link.c life/plan.c life/rules.c life/rules_json.c life/simulation.c life/state.c
  life/step.c life/view.c post/blue_noise.c)
list(TRANSFORM shared_sources PREPEND ${root}/src/)
file(GLOB own_sources CONFIGURE_DEPENDS src/*.c ${root}/src/gpu/reserve.c ${root}/src/gpu/webgpu/*.c)
set_source_files_properties(${own_sources} PROPERTIES COMPILE_OPTIONS
  "-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion;-Wno-missing-field-initializers;-Werror")

add_executable(myriad ${own_sources} ${shared_sources} ${root}/app/view/navigation.c)
set_target_properties(myriad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${site} LINK_DEPENDS ${PROJECT_SOURCE_DIR}/src/json.js)
target_include_directories(myriad PRIVATE src ${root}/include ${root}/src ${root}/app/view ${generated})
target_compile_definitions(myriad PRIVATE _GNU_SOURCE MYRIAD_VERSION="web")
target_compile_options(myriad PRIVATE -O2 -fno-math-errno -ffp-contract=off)
# ASSERTIONS selects the C library that comes already compiled. The stack holds copies of the rules.
target_link_options(myriad PRIVATE -O2 --no-entry --js-library=${PROJECT_SOURCE_DIR}/src/json.js
  -sUSE_WEBGPU -sASYNCIFY -sASYNCIFY_STACK_SIZE=32768 -sASSERTIONS -sSTACK_SIZE=1MB -sALLOW_MEMORY_GROWTH
  -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0
  -sEXPORTED_FUNCTIONS=_malloc,_free -sEXPORTED_RUNTIME_METHODS=ccall,stringToNewUTF8,UTF8ToString)

file(GLOB shaders CONFIGURE_DEPENDS ${root}/src/life/*.comp)
foreach(shader IN LISTS shaders ITEMS ${root}/src/compute/scan.comp ${root}/src/compute/sort_group.comp)
  cmake_path(GET shader FILENAME file)
  set(stem ${generated}/${file})
  add_custom_command(OUTPUT ${stem}.c
    COMMAND glslc --target-env=vulkan1.1 -O -S -Werror -I ${root}/src -MD -MF ${stem}.d -MT ${stem}.c
            -o ${stem}.spvasm ${shader}
    COMMAND node ${PROJECT_SOURCE_DIR}/tools/translate-shader.js ${file} ${stem}.spvasm ${stem}.c
    DEPENDS ${shader} tools/translate-shader.js package-lock.json DEPFILE ${stem}.d VERBATIM)
  target_sources(myriad PRIVATE ${stem}.c)
  string(MAKE_C_IDENTIFIER "shader_${file}" symbol)
  string(APPEND declarations "extern const gpu_shader ${symbol};\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/shaders.h CONTENT "#pragma once\n#include \"gpu/shader.h\"\n@declarations@" @ONLY)

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
add_custom_target(page ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${page_files} ${site}
  COMMAND node ${PROJECT_SOURCE_DIR}/tools/check-size.js ${site} VERBATIM)
add_dependencies(page myriad)
