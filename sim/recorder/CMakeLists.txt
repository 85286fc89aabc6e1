tarry_library(recorder DEPENDS client cluster receivers workload USES absl::inlined_vector fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::rdkafka)

tarry_tests(recorder_tests SOURCES commit_metadata_test.cpp expulsion_test.cpp slow_answers_test.cpp store_key_test.cpp LIBRARIES tarry_recorder)
