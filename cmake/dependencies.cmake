# Finds what the library is built on. myriad_dependencies has their headers and libraries; `dependency_files` lists the
# same libraries as plain files, for the programs that link libmyriad.a.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(OpenEXR REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  jansson libdeflate libisal libpng libturbojpeg libwebp libxxhash vulkan)
# Their pkg-config files are broken or missing, or bring more than is needed.
find_library(ASSIMP assimp REQUIRED)
find_library(DRACO draco REQUIRED)
find_library(MESHOPTIMIZER meshoptimizer REQUIRED)
find_library(OPENEXR_CORE NAMES OpenEXRCore OpenEXRCore-${OpenEXR_VERSION_MAJOR}_${OpenEXR_VERSION_MINOR} REQUIRED)
find_library(SIMDJSON simdjson REQUIRED)
set(dependency_files ${LIBRARIES_LINK_LIBRARIES} ${ASSIMP} ${DRACO} ${MESHOPTIMIZER} ${OPENEXR_CORE} ${SIMDJSON})

add_library(myriad_dependencies INTERFACE)
target_link_libraries(myriad_dependencies INTERFACE PkgConfig::LIBRARIES ${ASSIMP} ${DRACO} ${SIMDJSON}
  meshoptimizer::meshoptimizer OpenEXR::OpenEXRCore Threads::Threads m)

# The Vulkan loader does not search the environment that Myriad was built in, so the library is told where its CPU
# driver is.
find_library(MYRIAD_CPU_DRIVER vulkan_lvp REQUIRED)
