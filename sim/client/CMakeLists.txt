tarry_library(client DEPENDS sim_base USES fmt::fmt PkgConfig::rdkafka spdlog::spdlog)
