# What `cmake --install` and `cpack` deliver. The commands find the runtime in ../lib.
include(CMakePackageConfigHelpers)

install(TARGETS parcc parcc-cc DESTINATION bin)
install(TARGETS parcc_runtime DESTINATION lib)
set_target_properties(parcc parcc-cc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

write_basic_package_version_file(parccConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/parccConfig.cmake ${PROJECT_BINARY_DIR}/parccConfigVersion.cmake
        DESTINATION lib/cmake/parcc)

install(FILES docs/parcc.1 DESTINATION share/man/man1)
install(FILES docs/parcc.1 DESTINATION share/man/man1 RENAME parcc-cc.1)
install(FILES README.md DESTINATION share/doc/parcc)
install(FILES LICENSE DESTINATION share/doc/parcc RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/parcc PATTERN parcc.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# A package's maintainer is whoever builds it, named as Debian's own tools would.
cmake_host_system_information(RESULT host QUERY HOSTNAME)
execute_process(COMMAND id -un OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CPACK_PACKAGE_CONTACT "${user} <${user}@${host}>")
if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
  set(CPACK_PACKAGE_CONTACT "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "translator of sequential C into MPI C")
set(CPACK_PACKAGE_DESCRIPTION
    "parcc shares the loops of an ordinary C program out among MPI ranks.
The result writes the same bytes as the sequential program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond shared libraries: the headers that libclang reads, and what builds and runs the output.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-19-dev, libc6-dev, gcc, mpich, libmpich-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libscalapack-mpich-dev)
include(CPack)
