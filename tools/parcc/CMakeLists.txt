file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(parcc ${sources})
target_compile_definitions(parcc PRIVATE PARCC_VERSION="${PROJECT_VERSION}")
target_link_libraries(parcc PRIVATE parcc_passes)

# Until both ends of the pipeline exist.
file(GLOB frontend CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/Frontend/[a-mo-z]*.c)
if(NOT frontend OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/pipeline.c)
  set_target_properties(parcc PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
