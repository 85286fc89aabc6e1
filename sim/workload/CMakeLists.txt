# The ordered producer comes from the library that users link.
tarry_library(workload DEPENDS client scenario runtime history USES tarry_engine absl::strings fmt::fmt PkgConfig::rdkafka)

tarry_tests(workload_tests SOURCES payload_test.cpp LIBRARIES tarry_workload Boost::iostreams PkgConfig::codecs)
