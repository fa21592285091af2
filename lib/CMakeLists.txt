file(GLOB sources CONFIGURE_DEPENDS */*.c */*/*.c)
# Dumps and reports show the same mapping that the runtime makes.
add_library(parcc_passes STATIC ${sources} ${PROJECT_SOURCE_DIR}/runtime/itermap/table.c)
target_include_directories(parcc_passes PUBLIC . ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(parcc_passes SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(parcc_passes PUBLIC PkgConfig::DEPS m PRIVATE ${LIBCLANG_LIBRARY})
