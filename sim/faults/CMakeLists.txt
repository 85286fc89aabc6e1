tarry_library(faults DEPENDS subjects recorder USES fmt::fmt PkgConfig::rdkafka)
