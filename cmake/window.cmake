# myriad-window: the only program that links GLFW, ImGui and, through them, X.
find_package(glfw3 3.4 REQUIRED)
# Its package file would also ask for SDL's.
find_library(IMGUI imgui REQUIRED)
find_path(MYRIAD_FONTS Ubuntu-R.ttf PATH_SUFFIXES fonts REQUIRED)

file(GLOB window_sources CONFIGURE_DEPENDS app/view/*.c app/view/*.cpp)
add_executable(myriad_window ${window_sources})
set_target_properties(myriad_window PROPERTIES OUTPUT_NAME myriad-window)
target_compile_definitions(myriad_window PRIVATE GLFW_INCLUDE_NONE MYRIAD_FONTS="${MYRIAD_FONTS}")
target_link_libraries(myriad_window PRIVATE myriad_commands glfw ${IMGUI})
