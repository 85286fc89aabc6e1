tarry_library(program DEPENDS commands service
  USES civetweb::civetweb-cpp nlohmann_json::nlohmann_json PkgConfig::prometheus PkgConfig::rdkafka spdlog::spdlog)

tarry_program(tarry tarry main.cpp)
target_link_libraries(tarry PRIVATE tarry_program CLI11::CLI11 fmt::fmt)
# librdkafka allocates each record on one thread and frees it on another, at which glibc's malloc is slow.
target_link_libraries(tarry PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::jemalloc>)

tarry_tests(program_tests SOURCES logging_test.cpp LIBRARIES tarry_program)
