tarry_library(history USES fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
