# The programs see include/ and not src/, and link the static library, so they can use nothing but the public API.
file(GLOB command_sources CONFIGURE_DEPENDS app/*.c bench/*.c)
list(REMOVE_ITEM command_sources ${PROJECT_SOURCE_DIR}/app/main.c)
add_library(myriad_commands STATIC ${command_sources})
target_include_directories(myriad_commands PUBLIC app bench)
target_link_libraries(myriad_commands PUBLIC myriad::static myriad_dependencies)
add_executable(myriad_program app/main.c)
set_target_properties(myriad_program PROPERTIES OUTPUT_NAME myriad)
target_link_libraries(myriad_program PRIVATE myriad_commands)

# The program runs with no environment activated, so it is told where the environment's ffmpeg is.
find_program(MYRIAD_FFMPEG ffmpeg REQUIRED)
set_property(SOURCE app/video.c APPEND PROPERTY COMPILE_DEFINITIONS MYRIAD_FFMPEG="${MYRIAD_FFMPEG}")
