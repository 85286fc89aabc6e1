tarry_library(sinks DEPENDS core os USES Boost::headers fmt::fmt PkgConfig::sinks)

tarry_tests(sink_tests BOTH_RDKAFKAS
  SOURCES amqp/message_test.cpp amqp/sink_test.cpp escape_test.cpp http/sink_test.cpp
  LIBRARIES tarry::engine civetweb::civetweb-cpp PkgConfig::sinks)
