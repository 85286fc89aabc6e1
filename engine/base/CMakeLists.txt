tarry_library(base DEPENDS engine_headers USES fmt::fmt spdlog::spdlog)

tarry_tests(base_tests SOURCES assert_test.cpp record_pool_test.cpp units_test.cpp LIBRARIES tarry_base)
