tarry_library(run DEPENDS faults plots USES fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::rdkafka spdlog::spdlog)

tarry_tests(run_tests BOTH_RDKAFKAS
  SOURCES assertion_test.cpp broken_subject_test.cpp commit_in_doubt_test.cpp fork_pool_test.cpp outage_test.cpp quota_test.cpp
          simulated_run_end_test.cpp
  LIBRARIES tarry::sim PkgConfig::rdkafka)
