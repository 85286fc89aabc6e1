tarry_library(cli DEPENDS explore USES $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> pugixml::pugixml)

tarry_program(tarry-sim tarry-sim main.cpp)
target_link_libraries(tarry-sim PRIVATE tarry_recipes)

foreach(test cli input report explore)
  tarry_command_test(${test} sim/cli/${test}_test.sh $<TARGET_FILE:tarry-sim>)
endforeach()
