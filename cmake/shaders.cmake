# Compiles every shader under src/ to SPIR-V and embeds it. src/geometry/raster.comp becomes the gpu_shader
# `shader_raster_comp`, declared in the generated "shaders.h".
find_program(GLSLC glslc REQUIRED)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS src/*.comp src/*.vert src/*.frag)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(declarations "")

foreach(shader IN LISTS shaders)
  cmake_path(GET shader FILENAME file)
  string(MAKE_C_IDENTIFIER "shader_${file}" symbol)
  set(words ${generated}/${file}.inc)
  add_custom_command(OUTPUT ${words}
    COMMAND ${GLSLC} --target-env=vulkan1.3 -O -Werror -mfmt=c -I ${PROJECT_SOURCE_DIR}/src
            $<$<CONFIG:Debug,RelWithDebInfo>:-g> -MD -MF ${words}.d -o ${words} ${shader}
    DEPENDS ${shader} DEPFILE ${words}.d VERBATIM COMMAND_EXPAND_LISTS)
  file(CONFIGURE OUTPUT ${generated}/${file}.c CONTENT [[
#include "gpu/shader.h"
static const uint32_t words[] =
#include "@file@.inc"
;
const gpu_shader @symbol@ = {"@file@", words, sizeof words};
]] @ONLY)
  target_sources(myriad_objects PRIVATE ${generated}/${file}.c ${words})
  string(APPEND declarations "extern const gpu_shader ${symbol};\n")
endforeach()

file(CONFIGURE OUTPUT ${generated}/shaders.h CONTENT "#pragma once\n#include \"gpu/shader.h\"\n@declarations@" @ONLY)
target_include_directories(myriad_objects PUBLIC ${generated})
