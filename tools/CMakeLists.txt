include(${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake)
file(GLOB page CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/Report/page.*)
parcc_embed_files(page_files ${PROJECT_SOURCE_DIR}/lib/Report ${page})

# Everything but main, which the two commands share.
file(GLOB sources CONFIGURE_DEPENDS parcc/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(parcc_driver STATIC ${sources})
target_include_directories(parcc_driver PUBLIC parcc)
target_link_libraries(parcc_driver PUBLIC parcc_passes)

add_executable(parcc parcc/main.c)
target_compile_definitions(parcc PRIVATE PARCC_VERSION="${PROJECT_VERSION}")
target_link_libraries(parcc PRIVATE parcc_driver)

add_executable(parcc-cc parcc-cc/main.c)
target_link_libraries(parcc-cc PRIVATE parcc_driver)
