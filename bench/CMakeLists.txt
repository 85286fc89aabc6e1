add_executable(tarry-bench
  bench_topics.cpp
  builtin_candidates.cpp
  candidate.cpp
  engine_measures.cpp
  main.cpp
  report.cpp
  schedule_measures.cpp
  simulator_measures.cpp
  timing.cpp)
target_link_libraries(tarry-bench PRIVATE
  tarry::engine tarry_client tarry_plots CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::jemalloc PkgConfig::rdkafka)
