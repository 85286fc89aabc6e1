tarry_library(service DEPENDS config USES fmt::fmt PkgConfig::rdkafka)

tarry_tests(engine_tests BOTH_RDKAFKAS
  SOURCES engine_test.cpp handler_test.cpp producer_test.cpp
  LIBRARIES tarry::engine PkgConfig::rdkafka)
if(TARRY_TESTS)
  add_dependencies(engine_tests tarry)
  target_compile_definitions(engine_tests PRIVATE TARRY_PROGRAM="$<TARGET_FILE:tarry>")
endif()
