tarry_library(receivers DEPENDS runtime USES Boost::headers fmt::fmt PkgConfig::sinks)

tarry_tests(receiver_conformance_tests BOTH_RDKAFKAS
  SOURCES conformance/amqp_test.cpp conformance/http_test.cpp conformance/rabbit_client.cpp
  LIBRARIES tarry::sim PkgConfig::sinks)
if(TARRY_TESTS)
  tarry_program(rabbit-tool rabbit-tool conformance/rabbit_client.cpp conformance/rabbit_tool.cpp)
  target_link_libraries(rabbit-tool PRIVATE tarry::sim PkgConfig::sinks)
endif()
