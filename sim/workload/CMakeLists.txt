tarry_library(workload DEPENDS client scenario runtime history HIDES service USES fmt::fmt PkgConfig::rdkafka)
