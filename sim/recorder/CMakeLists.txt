tarry_library(recorder DEPENDS cluster receivers workload USES fmt::fmt PkgConfig::rdkafka)
