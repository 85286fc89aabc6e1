# The target `mutants` builds one simulator for each patch in this folder, in mutants/ of the build folder.
add_custom_target(mutants)
# Those whose bug only a sanitizer shows.
add_custom_target(sanitized_mutants)
# The linters would otherwise check each source a second time, as a mutant compiles it.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
add_compile_options(-w -include "${CMAKE_CURRENT_SOURCE_DIR}/without_assertions.hpp")
set(libraries $<TARGET_NAME_IF_EXISTS:mimalloc> tarry_recipes PkgConfig::rdkafka PkgConfig::sinks absl::btree absl::flat_hash_map spdlog::spdlog)

# These objects define every symbol that their libraries do, so the linker takes nothing from those.
add_library(mutant_main OBJECT EXCLUDE_FROM_ALL ../../cli/main.cpp)
target_link_libraries(mutant_main PRIVATE ${libraries})
set(objects $<TARGET_OBJECTS:mutant_main>)
foreach(folder core formats kafka service sinks)
  get_target_property(sources tarry_${folder} SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/engine/${folder}/")
  add_library(mutant_${folder} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(mutant_${folder} PRIVATE ${libraries})
  list(APPEND objects $<TARGET_OBJECTS:mutant_${folder}>)
endforeach()

file(GLOB patches CONFIGURE_DEPENDS *.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
foreach(patch IN LISTS patches)
  get_filename_component(name "${patch}" NAME_WE)
  file(STRINGS "${patch}" source REGEX "^\\+\\+\\+ b/")
  string(REPLACE "+++ b/" "" source "${source}")
  set(apply patch --quiet --force --ignore-whitespace --reject-file=- "--input=${patch}" "${PROJECT_SOURCE_DIR}/${source}")

  # The original needs an object of its own, which this mutant leaves out.
  set_source_files_properties("${PROJECT_SOURCE_DIR}/${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_custom_command(OUTPUT ${name}.cpp COMMAND ${apply} --output=${name}.cpp
                     DEPENDS "${patch}" "${PROJECT_SOURCE_DIR}/${source}" VERBATIM)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp "$<FILTER:${objects},EXCLUDE,/${source}>")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mutants")
  target_link_libraries(${name} PRIVATE ${libraries})
  add_dependencies(mutants ${name})
  file(STRINGS "${patch}" finding REGEX "^Sanitizer: ")
  if(finding)
    add_dependencies(sanitized_mutants ${name})
  endif()

  if(TARRY_TESTS)
    add_test(NAME mutants/${name}/applies COMMAND ${apply} --dry-run)
  endif()
endforeach()
