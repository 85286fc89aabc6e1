add_library(tarry_engine STATIC
  config/config_file.cpp
  config/flags.cpp
  config/node.cpp
  config/reader.cpp
  config/text.cpp
  config/units.cpp
  config/validate.cpp
  core/backlog.cpp
  core/checkpoint.cpp
  core/forwarder.cpp
  core/placement.cpp
  kafka/client.cpp
  kafka/join_watch.cpp
  kafka/message.cpp
  kafka/partitioner.cpp
  kafka/properties.cpp
  kafka/sink.cpp
  kafka/source.cpp
  service/engine.cpp
  service/route_loop.cpp)
add_library(tarry::engine ALIAS tarry_engine)
target_include_directories(tarry_engine PUBLIC include)
target_compile_features(tarry_engine PUBLIC cxx_std_20)
target_link_libraries(tarry_engine PRIVATE
  PkgConfig::rdkafka Threads::Threads fmt::fmt spdlog::spdlog tomlplusplus::tomlplusplus)

tarry_program(tarry tarry service/main.cpp)
target_link_libraries(tarry PRIVATE tarry::engine CLI11::CLI11 spdlog::spdlog)

tarry_tests(engine_tests BOTH_RDKAFKAS
  SOURCES config/config_file_test.cpp service/engine_test.cpp
  LIBRARIES tarry::engine PkgConfig::rdkafka)
tarry_tests(core_tests
  SOURCES config/units_test.cpp core/checkpoint_test.cpp core/forwarder_test.cpp
  LIBRARIES tarry::engine)
if(TARRY_TESTS)
  add_dependencies(engine_tests tarry)
  target_compile_definitions(engine_tests PRIVATE TARRY_PROGRAM="$<TARGET_FILE:tarry>")
endif()
