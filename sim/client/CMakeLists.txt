tarry_library(client DEPENDS sim_base HIDES kafka USES fmt::fmt PkgConfig::rdkafka spdlog::spdlog)
