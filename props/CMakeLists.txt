add_subdirectory(history)
add_subdirectory(checks)
