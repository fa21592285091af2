file(GLOB sources CONFIGURE_DEPENDS itermap/*.c shmdev/*.c)
file(GLOB headers CONFIGURE_DEPENDS *.h itermap/*.h shmdev/*.h)

# The runtime as text, which parcc pastes into its output.
add_custom_command(
  OUTPUT runtime_files.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=runtime_files.c -DTABLE=runtime_files
          -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${headers};${sources}"
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  DEPENDS ${headers} ${sources} ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  VERBATIM)
add_library(parcc_runtime_files STATIC runtime_files.c)
target_include_directories(parcc_runtime_files PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(parcc_runtime_files PRIVATE PkgConfig::DEPS)
target_link_libraries(parcc_passes PRIVATE parcc_runtime_files)

# The runtime as a library.
if(sources)
  find_package(MPI REQUIRED COMPONENTS C)
  add_library(parcc_runtime STATIC ${sources})
  set_target_properties(parcc_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(parcc_runtime PUBLIC _GNU_SOURCE)
  target_include_directories(parcc_runtime PUBLIC .)
  target_link_libraries(parcc_runtime PUBLIC MPI::MPI_C)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/shmdev/mpi/CMakeLists.txt)
  add_subdirectory(shmdev/mpi)
endif()
