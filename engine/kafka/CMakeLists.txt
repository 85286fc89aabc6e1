tarry_library(kafka DEPENDS sinks USES fmt::fmt PkgConfig::rdkafka)
