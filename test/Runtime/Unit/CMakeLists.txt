# Programs for the lit tests in the folder above.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(runtime_loops OBJECT loops.c)
target_compile_options(runtime_loops PRIVATE -O3 -ffp-contract=off)
target_include_directories(runtime_loops PUBLIC .)
target_link_libraries(runtime_loops PUBLIC parcc_runtime m)

foreach(name results process arithmetic directory fleet balance audition choice uneven)
  add_executable(runtime-${name} ${name}.c)
  target_link_libraries(runtime-${name} PRIVATE runtime_loops)
endforeach()

foreach(name arithmetic directory fleet balance audition choice uneven)
  add_test(NAME Runtime/${name} COMMAND runtime-${name})
  set_tests_properties(Runtime/${name} PROPERTIES LABELS runtime)
endforeach()

# The runtime under the sanitizers, with small limits on the size of a message and on direct orders.
get_target_property(sources parcc_runtime SOURCES)
add_executable(runtime-sanitized results.c loops.c ${sources})
target_compile_definitions(runtime-sanitized PRIVATE PARCC_LINK_LARGEST=4096 PARCC_POST_MOST_DIRECT=2)
target_compile_options(runtime-sanitized PRIVATE -O0 -fsanitize=address,undefined
                                                 -fno-sanitize-recover=all)
target_link_options(runtime-sanitized PRIVATE -fsanitize=address,undefined)
target_link_libraries(runtime-sanitized PRIVATE parcc_runtime m)

add_executable(runtime-fixed results.c)
target_link_options(runtime-fixed PRIVATE -no-pie)
target_link_libraries(runtime-fixed PRIVATE runtime_loops)
