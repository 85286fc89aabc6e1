tarry_library(cli DEPENDS explore
              USES Boost::headers $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml)

tarry_program(tarry-sim tarry-sim main.cpp)
target_link_libraries(tarry-sim PRIVATE tarry_recipes)

tarry_tests(cli_tests SOURCES junit_test.cpp LIBRARIES tarry_cli)

foreach(test run input report explore check serve)
  tarry_command_test(${test} sim/cli/${test}_test.sh $<TARGET_FILE:tarry-sim>)
endforeach()
tarry_command_test(engine_start sim/cli/engine_start_test.sh $<TARGET_FILE:tarry-sim> $<TARGET_FILE:tarry>)
