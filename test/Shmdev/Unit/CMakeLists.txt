# Programs for the lit tests in the folder above.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The device alone, without the start-up code of generated programs.
file(GLOB device CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/shmdev/*.c)
add_library(shmdev-core STATIC ${device})
target_include_directories(shmdev-core PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(shmdev-core PUBLIC _GNU_SOURCE)

function(add_shmdev_program name)
  add_executable(shmdev-${name} ${ARGN})
  target_link_libraries(shmdev-${name} PRIVATE shmdev-core)
  # Else the compiler drops allocations that it can see through.
  target_compile_options(shmdev-${name} PRIVATE -fno-builtin)
endfunction()

add_shmdev_program(heap heap.c)
add_shmdev_program(share share.c job.c)
add_shmdev_program(share-fixed share.c job.c)
target_link_options(shmdev-share-fixed PRIVATE -no-pie)
add_shmdev_program(share-sanitized share.c job.c)
target_link_options(shmdev-share-sanitized PRIVATE -fsanitize=leak)

set(runtime ${PROJECT_SOURCE_DIR}/runtime)
add_shmdev_program(channel channel.c ${runtime}/shmdev/mpi/channel.c ${runtime}/shmdev/mpi/queue.c)
target_compile_options(shmdev-channel PRIVATE -fsanitize=thread)
target_link_options(shmdev-channel PRIVATE -fsanitize=thread)

# Plain MPI programs, into which the tests preload the library.
find_package(MPI REQUIRED COMPONENTS C)
foreach(source semantics.c stress.c ${PROJECT_SOURCE_DIR}/benchmarks/shmdev/mpbench.c)
  cmake_path(GET source STEM name)
  add_executable(shmdev-${name} ${source})
  target_link_libraries(shmdev-${name} PRIVATE MPI::MPI_C)
endforeach()
