set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(schedule-check check.c)
target_link_libraries(schedule-check PRIVATE parcc_passes)
add_test(NAME Schedule/check COMMAND schedule-check)
set_tests_properties(Schedule/check PROPERTIES LABELS schedule)
