tarry_library(config DEPENDS kafka USES absl::strings fmt::fmt PkgConfig::rdkafka tomlplusplus::tomlplusplus)

tarry_tests(config_tests BOTH_RDKAFKAS SOURCES config_file_test.cpp LIBRARIES tarry_config)
