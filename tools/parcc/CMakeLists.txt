file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(parcc ${sources})
target_compile_definitions(parcc PRIVATE PARCC_VERSION="${PROJECT_VERSION}")
target_link_libraries(parcc PRIVATE parcc_passes)
