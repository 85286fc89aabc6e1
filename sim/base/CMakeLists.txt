tarry_library(sim_base DEPENDS sim_headers USES fmt::fmt)
