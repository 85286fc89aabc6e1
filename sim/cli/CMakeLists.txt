tarry_library(cli DEPENDS explore
              USES absl::strings Boost::headers $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml)

tarry_program(tarry-sim tarry-sim main.cpp)
# jemalloc, which the engine uses, takes locks, and a fiber must not block inside an allocation.
target_link_libraries(tarry-sim PRIVATE $<TARGET_NAME_IF_EXISTS:mimalloc> tarry_recipes)

tarry_tests(cli_tests SOURCES junit_test.cpp LIBRARIES tarry_cli)

foreach(test run sweep input report explore search check serve)
  tarry_command_test(${test} sim/cli/${test}_test.sh $<TARGET_FILE:tarry-sim>)
endforeach()
if(TARRY_TESTS)
  add_test(NAME program COMMAND sim/cli/program_test.sh $<TARGET_FILE:tarry-sim> $<TARGET_FILE:tarry>
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(program PROPERTIES TIMEOUT 600)
endif()
tarry_command_test(engine_start sim/cli/engine_start_test.sh $<TARGET_FILE:tarry-sim> $<TARGET_FILE:tarry>)
