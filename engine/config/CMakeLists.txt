tarry_library(config DEPENDS kafka USES absl::strings $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt PkgConfig::rdkafka tomlplusplus::tomlplusplus)

tarry_tests(config_tests BOTH_RDKAFKAS SOURCES config_file_test.cpp operator_request_test.cpp LIBRARIES tarry_config CLI11::CLI11)
