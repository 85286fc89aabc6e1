tarry_library(scenario DEPENDS sim_base HIDES config USES fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

tarry_tests(scenario_tests BOTH_RDKAFKAS SOURCES parse_test.cpp traffic_capture_test.cpp LIBRARIES tarry_scenario)
