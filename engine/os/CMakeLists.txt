tarry_library(os DEPENDS base USES fmt::fmt spdlog::spdlog Threads::Threads)

tarry_tests(os_tests SOURCES log_test.cpp LIBRARIES tarry_os spdlog::spdlog)
