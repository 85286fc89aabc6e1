cmake_minimum_required(VERSION 3.25)
project(Tarry VERSION 0.1.0 LANGUAGES CXX)

option(TARRY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TARRY_WERROR "Treat warnings as errors" OFF)
option(TARRY_SANITIZE "Build only the engine, under ASan and UBSan" OFF)
set(TARRY_RDKAFKA_DIR "" CACHE PATH "A folder with a librdkafka to load in place of the system's")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(engine)
if(NOT TARRY_SANITIZE)
  add_subdirectory(props)
  add_subdirectory(plots)
  add_subdirectory(sim)
endif()
