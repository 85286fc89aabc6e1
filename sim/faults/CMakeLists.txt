tarry_library(faults DEPENDS recorder subjects USES fmt::fmt PkgConfig::rdkafka)
