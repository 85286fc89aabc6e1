tarry_library(history USES absl::node_hash_set absl::strings absl::synchronization fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

tarry_tests(history_tests SOURCES history_file_test.cpp LIBRARIES tarry_history)
