tarry_library(kafka DEPENDS sinks USES fmt::fmt PkgConfig::rdkafka)

tarry_tests(kafka_tests SOURCES client_test.cpp consumer/fetch_position_test.cpp fetch_size_test.cpp offset_commit_test.cpp
  LIBRARIES tarry_kafka PkgConfig::rdkafka)
