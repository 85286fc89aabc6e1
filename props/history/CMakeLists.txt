tarry_library(history USES fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

tarry_tests(history_tests SOURCES history_test.cpp LIBRARIES tarry_history)
