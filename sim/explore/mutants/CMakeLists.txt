add_custom_target(planted)
add_library(planted_main OBJECT EXCLUDE_FROM_ALL ../cli/main.cpp)
target_link_libraries(planted_main PRIVATE tarry_recipes)

# The edited file defines all that the original does, so the linker never takes that from the engine's archive.
function(plant name file old new)
  set(edited "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  add_custom_command(OUTPUT "${edited}"
    COMMAND "${CMAKE_COMMAND}" -DBUG=${name} "-DENGINE=${PROJECT_SOURCE_DIR}/engine" "-DOUTPUT=${edited}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/edit.cmake"
    DEPENDS bugs.cmake edit.cmake "${PROJECT_SOURCE_DIR}/engine/${file}")
  add_executable(${name} EXCLUDE_FROM_ALL "${edited}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/planted")
  target_compile_options(${name} PRIVATE -w)
  target_link_libraries(${name} PRIVATE planted_main tarry_recipes PkgConfig::rdkafka PkgConfig::sinks absl::btree spdlog::spdlog)
  add_dependencies(planted ${name})
endfunction()

include(bugs.cmake)
