add_subdirectory(parcc)
