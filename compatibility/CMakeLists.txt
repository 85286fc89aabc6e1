# Tests that each release's programs still run, and that what it stored still opens. See README.md.
set(releases 0.1.0)

add_compile_options(-O0) # These programs spend their time compiling, not running.
add_compile_definitions(TARRY_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(mock-broker tools/mock_broker.cpp)
target_link_libraries(mock-broker PRIVATE PkgConfig::rdkafka)
add_executable(json-fields tools/json_fields.cpp)
target_link_libraries(json-fields PRIVATE nlohmann_json::nlohmann_json)
add_executable(capture-stored EXCLUDE_FROM_ALL tools/capture_stored.cpp)
target_link_libraries(capture-stored PRIVATE tarry::sim PkgConfig::rdkafka)

tarry_tests(compatibility_tests
  SOURCES commit_metadata_test.cpp configuration_test.cpp store_record_test.cpp
  LIBRARIES tarry::engine)

# Builds all that the tests here run.
add_custom_target(compatibility DEPENDS compatibility_tests json-fields mock-broker tarry tarry-sim)

# frozen_program(RELEASE NAME SOURCE LIBRARY...)
function(frozen_program release name source)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${release}/${source}")
  set(upgrade "${CMAKE_CURRENT_SOURCE_DIR}/upgrades/${release}/${name}.patch")
  if(EXISTS "${upgrade}")
    add_custom_command(OUTPUT ${name}-${release}.cpp DEPENDS "${upgrade}" "${source}" VERBATIM
                       COMMAND patch --quiet "--input=${upgrade}" --output=${name}-${release}.cpp "${source}")
    # The linters check the frozen file.
    add_library(${name}-${release}-frozen OBJECT EXCLUDE_FROM_ALL "${source}")
    target_link_libraries(${name}-${release}-frozen PRIVATE ${ARGN})
    set(source ${name}-${release}.cpp)
  endif()
  add_executable(${name}-${release} ${source})
  target_link_libraries(${name}-${release} PRIVATE ${ARGN})
  set_target_properties(${name}-${release} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${release})
  add_dependencies(compatibility ${name}-${release})
endfunction()

foreach(release IN LISTS releases)
  frozen_program(${release} one-route examples/one_route.cpp tarry::engine)
  frozen_program(${release} own-subject examples/own_subject.cpp tarry::sim PkgConfig::rdkafka)
  frozen_program(${release} library library/library.cpp tarry::sim)

  set(samples "${CMAKE_CURRENT_SOURCE_DIR}/${release}")
  foreach(test flags history monitoring programs results scenarios)
    add_test(NAME compatibility/${release}/${test}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.sh" "${samples}" "${PROJECT_BINARY_DIR}")
    set_tests_properties(compatibility/${release}/${test} PROPERTIES TIMEOUT 300)
  endforeach()

  # A rename or a reformat across the tree would otherwise change the samples along with the code.
  add_test(NAME compatibility/${release}/unchanged COMMAND sha256sum --check --quiet SHA256SUMS
           WORKING_DIRECTORY "${samples}")
endforeach()
