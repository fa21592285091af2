# Programs for the lit tests in the folder above.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(runtime_loops OBJECT loops.c)
target_compile_options(runtime_loops PRIVATE -O3 -ffp-contract=off)
target_include_directories(runtime_loops PUBLIC .)
target_link_libraries(runtime_loops PUBLIC parcc_runtime m)

foreach(name results process arithmetic choice)
  add_executable(runtime-${name} ${name}.c)
  target_link_libraries(runtime-${name} PRIVATE runtime_loops)
endforeach()

foreach(name arithmetic choice)
  add_test(NAME Runtime/${name} COMMAND runtime-${name})
  set_tests_properties(Runtime/${name} PROPERTIES LABELS runtime)
endforeach()
