tarry_library(os DEPENDS base USES fmt::fmt spdlog::spdlog Threads::Threads)
