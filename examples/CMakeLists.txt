# Against an installed Myriad: cmake -S examples -B examples-build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(myriad_examples LANGUAGES C)

if(NOT TARGET myriad::myriad)
  find_package(myriad REQUIRED)
endif()
set(MYRIAD_LIBRARY myriad::myriad CACHE STRING "myriad::myriad, which is shared, or myriad::static")

foreach(example picture mesh instances vulkan_host)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE ${MYRIAD_LIBRARY} m)
endforeach()

find_package(Vulkan 1.3 REQUIRED)
target_link_libraries(vulkan_host PRIVATE Vulkan::Vulkan)
