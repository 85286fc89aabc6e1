add_library(tarry_engine STATIC
  config/config_file.cpp
  config/environment.cpp
  config/flags.cpp
  config/node.cpp
  config/reader.cpp
  config/targets.cpp
  config/text.cpp
  config/text_file.cpp
  config/units.cpp
  config/validate.cpp
  core/backlog.cpp
  core/conductor.cpp
  core/dispatcher.cpp
  core/fence.cpp
  core/forwarder.cpp
  core/hand_over.cpp
  core/metadata.cpp
  core/placement.cpp
  core/retry.cpp
  core/schedule/agenda.cpp
  core/schedule/bookkeeping.cpp
  core/schedule/debts.cpp
  core/schedule/scheduler.cpp
  core/schedule/shard.cpp
  core/schedule/store_format.cpp
  core/schedule/watch.cpp
  dialects/dialects.cpp
  dialects/rfc3339.cpp
  kafka/admin.cpp
  kafka/channel.cpp
  kafka/client.cpp
  kafka/hurrier.cpp
  kafka/join_watch.cpp
  kafka/message.cpp
  kafka/outlet.cpp
  kafka/parcel.cpp
  kafka/partitioner.cpp
  kafka/preflight.cpp
  kafka/properties.cpp
  kafka/property_rules.cpp
  kafka/queries.cpp
  kafka/schedule/loader.cpp
  kafka/schedule/lookout.cpp
  kafka/schedule/reader.cpp
  kafka/schedule/restorer.cpp
  kafka/schedule/sounder.cpp
  kafka/sink.cpp
  kafka/source.cpp
  kafka/surveyor.cpp
  kafka/transactional_sink.cpp
  kafka/transactor.cpp
  os/log.cpp
  service/engine.cpp
  service/journal.cpp
  service/producer.cpp
  service/route_loop.cpp
  service/targets.cpp
  sinks/amqp/courier.cpp
  sinks/amqp/link.cpp
  sinks/amqp/publication.cpp
  sinks/amqp/publisher.cpp
  sinks/amqp/sink.cpp
  sinks/amqp/template.cpp
  sinks/escape.cpp
  sinks/handler_sink.cpp
  sinks/http/request.cpp
  sinks/http/sink.cpp
  sinks/http/transfer.cpp
  sinks/labels.cpp)
add_library(tarry::engine ALIAS tarry_engine)
target_include_directories(tarry_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(tarry_engine PUBLIC cxx_std_20)
target_link_libraries(tarry_engine PRIVATE
  absl::btree PkgConfig::rdkafka PkgConfig::sinks Threads::Threads fmt::fmt spdlog::spdlog tomlplusplus::tomlplusplus)

add_library(tarry_program STATIC program/logging.cpp program/monitor.cpp)
target_link_libraries(tarry_program
  PUBLIC tarry::engine
  PRIVATE civetweb::civetweb-cpp nlohmann_json::nlohmann_json PkgConfig::prometheus spdlog::spdlog)
tarry_program(tarry tarry program/main.cpp)
target_link_libraries(tarry PRIVATE tarry_program CLI11::CLI11 fmt::fmt)
# librdkafka allocates each record on one thread and frees it on another, at which glibc's malloc is slow.
target_link_libraries(tarry PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::jemalloc>)

tarry_tests(engine_tests BOTH_RDKAFKAS
  SOURCES config/config_file_test.cpp service/engine_test.cpp service/handler_test.cpp service/producer_test.cpp
  LIBRARIES tarry::engine PkgConfig::rdkafka)
tarry_tests(sink_tests BOTH_RDKAFKAS
  SOURCES sinks/amqp/publication_test.cpp sinks/amqp/sink_test.cpp sinks/http/sink_test.cpp
  LIBRARIES tarry::engine civetweb::civetweb-cpp PkgConfig::sinks)
tarry_tests(core_tests
  SOURCES config/units_test.cpp core/dispatcher_test.cpp core/fence_test.cpp core/forwarder_test.cpp core/metadata_test.cpp
          core/schedule/scheduler_test.cpp core/schedule/store_format_test.cpp dialects/dialects_test.cpp program/logging_test.cpp
  LIBRARIES tarry_program)
if(TARRY_TESTS)
  add_dependencies(engine_tests tarry)
  target_compile_definitions(engine_tests PRIVATE TARRY_PROGRAM="$<TARGET_FILE:tarry>")
endif()
