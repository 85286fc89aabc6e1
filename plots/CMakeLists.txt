add_library(tarry_plots STATIC
  bars.cpp
  chart.cpp
  flow.cpp
  html.cpp
  latency.cpp
  lateness_axis.cpp
  ownership.cpp
  precision.cpp
  report.cpp
  story.cpp
  time_axis.cpp)
target_link_libraries(tarry_plots PUBLIC tarry_props PRIVATE Boost::filesystem Boost::iostreams fmt::fmt)
