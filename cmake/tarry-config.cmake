# find_package(tarry) gives tarry::engine and tarry::sim.
include("${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tarry-targets.cmake")
