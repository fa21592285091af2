# Writes OUTPUT, a C file in which the array TABLE holds each of FILES, named relative to ROOT.
set(rows "")
foreach(file ${FILES})
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" text "${hex}")
  string(APPEND rows "    {\"${name}\", \"${text}\"},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"CodeGen/embed.h\"\n\nconst EmbeddedFile ${TABLE}[] = {\n${rows}    {0},\n};\n")
