# Every test is one ctest test, labelled with its folder's name in lower case.
find_package(Python3 3.11 REQUIRED)
find_program(LIT lit.py HINTS ${LLVM_ROOT}/build/utils/lit REQUIRED)
find_program(FILECHECK FileCheck HINTS ${LLVM_ROOT}/bin REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

function(add_lit_test file)
  string(REGEX MATCH "^[^/]+" area ${file})
  string(TOLOWER ${area} label)
  add_test(NAME ${file} COMMAND Python3::Interpreter -B ${LIT} --verbose --skip-test-time-recording
                                ${CMAKE_CURRENT_BINARY_DIR}/${file})
  set_tests_properties(${file} PROPERTIES LABELS ${label} TIMEOUT 300
                                          SKIP_REGULAR_EXPRESSION "UNSUPPORTED: parcc")
endfunction()

# Compares each program in `folder` with its translation. Further arguments go to differential.py.
function(add_differential_tests label folder)
  file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  foreach(program ${programs})
    cmake_path(GET program FILENAME name)
    add_test(NAME ${label}/${name}
             COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/utils/differential.py
                     --build ${PROJECT_BINARY_DIR} ${program} ${ARGN})
    set_tests_properties(${label}/${name} PROPERTIES LABELS ${label} TIMEOUT 300)
  endforeach()
endfunction()

file(GLOB_RECURSE lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.test)
list(FILTER lit_tests EXCLUDE REGEX "/(Inputs|Unit)/")
foreach(file ${lit_tests})
  add_lit_test(${file})
endforeach()

file(GLOB unit_lists CONFIGURE_DEPENDS */Unit/CMakeLists.txt)
foreach(list ${unit_lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_differential_tests(traps test/Programs/Inputs/traps)
add_differential_tests(apps test/Programs/Inputs/apps --embed-runtime --split)
add_differential_tests(programs benchmarks/programs)
add_differential_tests(livermore benchmarks/livermore --ranks 1,2,3,4,7)
