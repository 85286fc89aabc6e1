# Objects, not an archive: nothing in the program refers to these, yet it must define and export them.
add_library(tarry_sim_libc OBJECT
  runtime/libc/clocks.cpp
  runtime/libc/descriptors.cpp
  runtime/libc/futex.cpp
  runtime/libc/locks.cpp
  runtime/libc/names.cpp
  runtime/libc/randomness.cpp
  runtime/libc/sockets.cpp
  runtime/libc/threads.cpp)
target_compile_options(tarry_sim_libc PRIVATE -U_FORTIFY_SOURCE)

# The benchmark uses these too, and must not have libc taken over.
add_library(tarry_live_tools STATIC live/admin.cpp live/child.cpp)
target_link_libraries(tarry_live_tools PRIVATE tarry::engine fmt::fmt PkgConfig::rdkafka)

add_library(tarry_sim STATIC
  cli/cli.cpp
  cli/explore_command.cpp
  cli/index.cpp
  cli/junit.cpp
  cli/plot_command.cpp
  cli/progress.cpp
  cli/run_command.cpp
  cli/terminal.cpp
  cluster/cluster.cpp
  cluster/connection.cpp
  cluster/corrections/commits_while_joining.cpp
  cluster/corrections/coordinator_load.cpp
  cluster/corrections/failover.cpp
  cluster/corrections/joined_batches.cpp
  cluster/corrections/late_sync.cpp
  cluster/corrections/log_guard.cpp
  cluster/corrections/long_poll.cpp
  cluster/corrections/member_ids.cpp
  cluster/corrections/metadata_limit.cpp
  cluster/corrections/producer_sequences.cpp
  cluster/corrections/repeated_join.cpp
  cluster/corrections/slow_members.cpp
  cluster/corrections/stable_reads.cpp
  cluster/corrections/topic_growth.cpp
  cluster/corrections/transactions.cpp
  cluster/front.cpp
  cluster/mock.cpp
  cluster/topology.cpp
  cluster/wire/batch.cpp
  cluster/wire/compression.cpp
  cluster/wire/fetch.cpp
  cluster/wire/group.cpp
  cluster/wire/produce.cpp
  cluster/wire/protocol.cpp
  cluster/wire/transaction.cpp
  cluster/witness.cpp
  explore/assumptions.cpp
  explore/bounds.cpp
  explore/failure.cpp
  explore/generate.cpp
  explore/generate_faults.cpp
  explore/hunt.cpp
  explore/shrink.cpp
  explore/simplify.cpp
  faults/broker_restart.cpp
  faults/clock_jump.cpp
  faults/crash.cpp
  faults/expand.cpp
  faults/freeze.cpp
  faults/injection.cpp
  faults/isolate.cpp
  faults/join.cpp
  faults/kinds.cpp
  faults/leave.cpp
  faults/rebalance.cpp
  faults/sink_fail.cpp
  faults/slow_network.cpp
  live/fleet.cpp
  live/live.cpp
  live/observer.cpp
  live/saboteur.cpp
  peers/amqp.cpp
  peers/amqp_wire.cpp
  peers/http.cpp
  peers/peer.cpp
  run/files.cpp
  run/folder.cpp
  run/fork_pool.cpp
  run/heap.cpp
  run/play.cpp
  run/result.cpp
  run/run.cpp
  run/run_log.cpp
  run/runner.cpp
  runtime/network.cpp
  runtime/scheduler.cpp
  runtime/simulation.cpp
  runtime/socket.cpp
  runtime/spin.cpp
  runtime/sync.cpp
  runtime/thread_locals.cpp
  runtime/wait_queue.cpp
  runtime/watchdog.cpp
  scenario/dump.cpp
  scenario/parse.cpp
  scenario/parse_faults.cpp
  scenario/parse_workloads.cpp
  scenario/print.cpp
  scenario/properties.cpp
  scenario/scenario.cpp
  world/instances.cpp
  world/ledger.cpp
  world/ordered_producer.cpp
  world/payload.cpp
  world/producer.cpp
  world/reactions.cpp
  world/receivers.cpp
  world/route_account.cpp
  world/schedules.cpp
  world/script.cpp
  world/subjects.cpp
  world/world.cpp)
add_library(tarry::sim ALIAS tarry_sim)
target_include_directories(tarry_sim PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
add_dependencies(tarry_sim tarry_sim_libc)
target_link_libraries(tarry_sim INTERFACE $<TARGET_OBJECTS:$<INSTALL_INTERFACE:tarry::>tarry_sim_libc>)
target_link_options(tarry_sim INTERFACE LINKER:--export-dynamic)
target_link_libraries(tarry_sim
  PUBLIC tarry::engine
  PRIVATE tarry_live_tools tarry_plots tarry_props Boost::context Boost::iostreams PkgConfig::codecs PkgConfig::rdkafka PkgConfig::sinks
          $<BUILD_INTERFACE:CLI11::CLI11> fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> rapidcheck spdlog::spdlog ${CMAKE_DL_LIBS})

add_library(tarry_recipes STATIC
  recipes/clients.cpp
  recipes/partition_workers.cpp
  recipes/pause_seek.cpp
  recipes/recipes.cpp
  recipes/seek_retry.cpp)
target_link_libraries(tarry_recipes PUBLIC tarry::sim PRIVATE PkgConfig::rdkafka)

tarry_program(tarry-sim tarry-sim cli/main.cpp)
target_link_libraries(tarry-sim PRIVATE tarry_recipes)

tarry_tests(sim_tests BOTH_RDKAFKAS
  SOURCES
    cluster/wire/batch_test.cpp
    explore/hunt_test.cpp
    recipes/stray_resume_test.cpp
    run/doubtful_commit_test.cpp
    run/fork_pool_test.cpp
    runtime/simulation_test.cpp
    scenario/dump_test.cpp
    scenario/parse_test.cpp
  LIBRARIES tarry_recipes PkgConfig::rdkafka)
tarry_tests(conformance_tests BOTH_RDKAFKAS
  SOURCES
    cluster/conformance/groups_test.cpp
    cluster/conformance/logs_test.cpp
    cluster/conformance/raw_client.cpp
    cluster/conformance/site.cpp
    cluster/conformance/transactions_test.cpp
    peers/conformance/amqp_test.cpp
    peers/conformance/http_test.cpp
    peers/conformance/rabbit_client.cpp
  LIBRARIES tarry::sim PkgConfig::rdkafka PkgConfig::sinks)
tarry_command_test(cli sim/cli/cli_test.sh $<TARGET_FILE:tarry-sim>)
tarry_command_test(input sim/cli/input_test.sh $<TARGET_FILE:tarry-sim>)
tarry_command_test(report sim/cli/report_test.sh $<TARGET_FILE:tarry-sim>)
tarry_command_test(imports sim/runtime/imports_test.sh $<TARGET_FILE:tarry-sim>)
tarry_command_test(explore sim/cli/explore_test.sh $<TARGET_FILE:tarry-sim>)
if(TARRY_TESTS)
  add_executable(rabbit-tool peers/conformance/rabbit_client.cpp peers/conformance/rabbit_tool.cpp)
  target_link_libraries(rabbit-tool PRIVATE tarry::sim PkgConfig::sinks)
  add_subdirectory(planted)
endif()
