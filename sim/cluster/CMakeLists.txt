tarry_library(cluster DEPENDS client protocol runtime USES absl::strings fmt::fmt PkgConfig::rdkafka spdlog::spdlog)

file(GLOB conformance CONFIGURE_DEPENDS conformance/*.cpp)
tarry_tests(cluster_conformance_tests BOTH_RDKAFKAS SOURCES ${conformance} LIBRARIES tarry::sim fmt::fmt)
tarry_tests(cluster_tests SOURCES groups/assignors_test.cpp logs/refused_batches_test.cpp LIBRARIES tarry_cluster)
