# The library answers for every function that can see its requests, and those differ by version.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_c_source_compiles("#include <mpi.h>
  int main(void) { _Static_assert(MPICH_NUMVERSION / 100000 == 400, \"\"); }" PARCC_MPICH_4_0)
if(NOT PARCC_MPICH_4_0)
  message(STATUS "Not building libparcc_shmdev.so, which is for MPICH 4.0")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(parcc_shmdev SHARED ${sources} ../launch.c ../load.c ../node.c ../os.c ../pin.c
            ../socket.c ../wait.c)
target_include_directories(parcc_shmdev PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(parcc_shmdev PRIVATE _GNU_SOURCE)
target_compile_options(parcc_shmdev PRIVATE -fopenmp-simd -fno-plt)
target_link_options(parcc_shmdev PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(parcc_shmdev PRIVATE MPI::MPI_C)
set_target_properties(parcc_shmdev PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
install(TARGETS parcc_shmdev DESTINATION lib)
