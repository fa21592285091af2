file(GLOB sources CONFIGURE_DEPENDS itermap/*.c shmdev/*.c)
file(GLOB headers CONFIGURE_DEPENDS *.h itermap/*.h shmdev/*.h)
file(GLOB optional CONFIGURE_DEPENDS scalapack/*)

# The runtime as text, which parcc pastes into its output.
include(${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
parcc_embed_files(runtime_files ${CMAKE_CURRENT_SOURCE_DIR} ${headers} ${sources} ${optional})

# The runtime as a library.
find_package(MPI REQUIRED COMPONENTS C)
add_library(parcc_runtime STATIC ${sources})
set_target_properties(parcc_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(parcc_runtime PUBLIC _GNU_SOURCE)
target_include_directories(parcc_runtime PUBLIC .)
target_link_libraries(parcc_runtime PUBLIC MPI::MPI_C)

# Nothing links these. Compiling them puts every stand-in before the compiler and the linters.
add_library(parcc_scalapack OBJECT ${optional})
target_link_libraries(parcc_scalapack PRIVATE parcc_runtime)
target_compile_options(parcc_scalapack PRIVATE -Wno-missing-prototypes)
file(STRINGS scalapack/calls.c stand_ins REGEX "^#ifdef PARCC_CALLS_")
list(TRANSFORM stand_ins REPLACE "^#ifdef " "")
target_compile_definitions(parcc_scalapack PRIVATE ${stand_ins})

add_subdirectory(shmdev/mpi)
