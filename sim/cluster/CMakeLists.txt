tarry_library(cluster DEPENDS client protocol runtime USES fmt::fmt PkgConfig::rdkafka)

file(GLOB conformance CONFIGURE_DEPENDS conformance/*.cpp)
tarry_tests(cluster_conformance_tests BOTH_RDKAFKAS SOURCES ${conformance} LIBRARIES tarry::sim PkgConfig::rdkafka)
