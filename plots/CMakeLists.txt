add_library(tarry_plots STATIC bars.cpp chart.cpp lateness_axis.cpp latency.cpp precision.cpp)
target_link_libraries(tarry_plots PUBLIC tarry_props PRIVATE Boost::filesystem Boost::iostreams fmt::fmt)
