tarry_library(commands DEPENDS config
  USES fmt::fmt Boost::headers $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::rdkafka)

tarry_tests(commands_tests SOURCES dead_letter_test.cpp LIBRARIES tarry_commands)
