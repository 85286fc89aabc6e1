tarry_library(plots DEPENDS checks USES Boost::filesystem Boost::iostreams fmt::fmt)
