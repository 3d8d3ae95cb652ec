# What `cmake --install` puts where. Its parts find each other by relative paths, so the prefix may be chosen late.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/myriad)
set(data_folder ${CMAKE_INSTALL_DATADIR}/myriad)

# The dependencies stay where they were found. Those outside the system's folders need a run path.
set(dependency_folders "")
set(dependency_flags "")
foreach(file IN LISTS dependency_files)
  cmake_path(GET file PARENT_PATH folder)
  string(REGEX REPLACE [[^.*/lib(.*)\.(so|a)$]] [[\1]] name ${file})
  if(NOT folder MATCHES "^(/usr)?/lib")
    list(APPEND dependency_folders ${folder})
  endif()
  string(APPEND dependency_flags " -l${name}")
endforeach()
list(REMOVE_DUPLICATES dependency_folders)
foreach(folder IN LISTS dependency_folders)
  string(PREPEND dependency_flags " -L${folder} -Wl,-rpath,${folder}")
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${folder} is_in_checkout)
  if(is_in_checkout)
    install(CODE "message(NOTICE \"This copy needs the libraries in ${folder}. \"
                                 \"docs/install.md shows how to make one that outlives the checkout.\")")
  endif()
endforeach()
foreach(name IN LISTS runtime_libraries)
  string(APPEND dependency_flags " -l${name}")
endforeach()

function(install_binary target own_folder)
  file(RELATIVE_PATH to_libraries ${own_folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}" ${dependency_folders})
  install(TARGETS ${target} ${ARGN})
endfunction()

install_binary(myriad_shared ${CMAKE_INSTALL_FULL_LIBDIR} EXPORT myriad INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS myriad EXPORT myriad INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/myriad TYPE INCLUDE)

install(EXPORT myriad NAMESPACE myriad:: FILE myriadConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(myriadConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/myriadConfigVersion.cmake DESTINATION ${package_folder})

# A linker that is given -lmyriad prefers the shared library, so the static one has a file of its own.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(install_pkg_config name libs private_libs)
  configure_file(cmake/myriad.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
install_pkg_config(myriad [[-L${libdir} -Wl,-rpath,${libdir} -lmyriad]] "${dependency_flags}")
install_pkg_config(myriad-static "-L\${libdir} -l:libmyriad.a${dependency_flags}" "")

if(NOT MYRIAD_PROGRAMS)
  return()
endif()
install_binary(myriad_program ${CMAKE_INSTALL_FULL_BINDIR})
if(MYRIAD_WINDOW)
  install_binary(myriad_window ${CMAKE_INSTALL_FULL_BINDIR})
endif()

# Side by side as in the checkout, since the scenes name their schema by a relative path.
install(DIRECTORY docs examples DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${data_folder})

install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME myriad)
install(FILES packaging/completion.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _myriad)
install(FILES packaging/completion.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d RENAME myriad.fish)

set(manual ${PROJECT_BINARY_DIR}/myriad.1)
add_custom_command(OUTPUT ${manual}
  COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:myriad_program> -Dhas_window=${MYRIAD_WINDOW}
          -Dversion=${PROJECT_VERSION} -Dmanual=${manual} -P ${PROJECT_SOURCE_DIR}/cmake/manual.cmake
  DEPENDS myriad_program $<TARGET_NAME_IF_EXISTS:myriad_window> cmake/manual.cmake packaging/myriad.1.in VERBATIM)
add_custom_target(myriad_manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
