# parcc_embed_files(TABLE ROOT FILE...) links into the compiler an array TABLE of EmbeddedFile, which
# holds each FILE under its path from ROOT. The build runs this file as a script to write it.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(parcc_embed_files table root)
    add_custom_command(
      OUTPUT ${table}.c
      COMMAND ${CMAKE_COMMAND} -DTABLE=${table} -DROOT=${root} "-DFILES=${ARGN}"
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    add_library(parcc_${table} STATIC ${table}.c)
    target_include_directories(parcc_${table} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
    target_link_libraries(parcc_${table} PRIVATE PkgConfig::DEPS)
    target_link_libraries(parcc_passes PRIVATE parcc_${table})
  endfunction()
  return()
endif()

set(rows "")
foreach(file ${FILES})
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" text "${hex}")
  string(APPEND rows "    {\"${name}\", \"${text}\"},\n")
endforeach()
file(WRITE ${TABLE}.c
     "#include \"CodeGen/embed.h\"\n\nconst EmbeddedFile ${TABLE}[] = {\n${rows}    {0},\n};\n")
