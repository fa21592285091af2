# find_package(parcc) provides
#
#   parcc_add_executable(<target> <source>... [LINK_RUNTIME] [FLAGS <parcc option>...])
#
# which is add_executable with each C source translated. The translation follows the target's
# definitions, include directories, options and standard, whenever they are set.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS C)

if(NOT TARGET parcc::parcc)
  get_filename_component(parcc_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(parcc::parcc IMPORTED)
  set_target_properties(parcc::parcc PROPERTIES IMPORTED_LOCATION "${parcc_prefix}/bin/parcc")
  add_library(parcc::runtime STATIC IMPORTED)
  set_target_properties(parcc::runtime PROPERTIES
                        IMPORTED_LOCATION "${parcc_prefix}/lib/libparcc_runtime.a"
                        INTERFACE_LINK_LIBRARIES MPI::MPI_C)
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Sets `result` to the flags with which the target's C files are compiled.
function(parcc_target_flags target result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
  foreach(pair IN ITEMS "-D;COMPILE_DEFINITIONS" "-I;INCLUDE_DIRECTORIES" ";COMPILE_OPTIONS")
    list(POP_FRONT pair prefix property)
    set(values "$<FILTER:$<TARGET_PROPERTY:${target},${property}>,EXCLUDE,^SHELL:>")
    list(APPEND flags "$<$<BOOL:${values}>:${prefix}$<JOIN:${values},$<SEMICOLON>${prefix}>>")
  endforeach()
  set(standard "$<TARGET_PROPERTY:${target},C_STANDARD>")
  set(extensions "$<TARGET_PROPERTY:${target},C_EXTENSIONS>")
  set(dialect "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>")
  set(${result} ${flags} "$<$<BOOL:${standard}>:-std=${dialect}${standard}>" PARENT_SCOPE)
endfunction()

function(parcc_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg LINK_RUNTIME "" FLAGS)
  set(others ${arg_UNPARSED_ARGUMENTS})
  set(sources ${others})
  list(FILTER others EXCLUDE REGEX "\\.c$")
  list(FILTER sources INCLUDE REGEX "\\.c$")
  list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")

  add_executable(${target} ${others})
  parcc_target_flags(${target} flags)
  if(arg_LINK_RUNTIME)
    list(APPEND flags --link-runtime)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES
               $<IF:$<BOOL:${arg_LINK_RUNTIME}>,parcc::runtime,MPI::MPI_C>)

  list(TRANSFORM sources PREPEND --with= OUTPUT_VARIABLE siblings)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(REPLACE "../" "__/" name "${name}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}.parcc/${name}")
    get_filename_component(folder "${output}" DIRECTORY)
    add_custom_command(
      OUTPUT "${output}"
      COMMAND parcc::parcc ${flags} ${arg_FLAGS} "${source}" ${siblings} -o "${folder}/"
              -MMD -MF "${output}.d"
      DEPENDS ${sources} parcc::parcc
      DEPFILE "${output}.d"
      COMMENT "Translating ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()

cmake_policy(POP)
