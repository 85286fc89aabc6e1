# The target `mutants` builds one simulator for each patch in this folder, in mutants/ of the build folder.
add_custom_target(mutants)
# The linters would otherwise check each source a second time, as a mutant compiles it.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_compile_options(-w -include "${CMAKE_CURRENT_SOURCE_DIR}/without_assertions.hpp")
set(libraries mimalloc tarry_recipes PkgConfig::rdkafka PkgConfig::sinks absl::btree absl::flat_hash_map spdlog::spdlog)

get_target_property(core_sources tarry_core SOURCES)
list(TRANSFORM core_sources PREPEND "${PROJECT_SOURCE_DIR}/engine/core/")
add_library(mutant_common OBJECT EXCLUDE_FROM_ALL ../../cli/main.cpp ${core_sources})
target_link_libraries(mutant_common PRIVATE ${libraries})

file(GLOB patches CONFIGURE_DEPENDS *.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
foreach(patch IN LISTS patches)
  get_filename_component(name "${patch}" NAME_WE)
  file(STRINGS "${patch}" source REGEX "^\\+\\+\\+ b/")
  string(REPLACE "+++ b/" "" source "${source}")
  set(apply patch --quiet --force --ignore-whitespace --reject-file=- "--input=${patch}" "${PROJECT_SOURCE_DIR}/${source}")

  # The patched file defines every symbol that the original does, so the linker never takes the original.
  add_custom_command(OUTPUT ${name}.cpp COMMAND ${apply} --output=${name}.cpp
                     DEPENDS "${patch}" "${PROJECT_SOURCE_DIR}/${source}" VERBATIM)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp "$<FILTER:$<TARGET_OBJECTS:mutant_common>,EXCLUDE,/${source}>")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mutants")
  target_link_libraries(${name} PRIVATE ${libraries})
  add_dependencies(mutants ${name})

  add_test(NAME mutants/${name}/applies COMMAND ${apply} --dry-run)
endforeach()
