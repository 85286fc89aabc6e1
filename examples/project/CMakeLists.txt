# A project of your own that uses Tarry: installed or, with -DTARRY_GIT=URL, fetched and built with it.
cmake_minimum_required(VERSION 3.25)
project(Yours LANGUAGES CXX)

if(TARRY_GIT)
  include(FetchContent)
  FetchContent_Declare(tarry GIT_REPOSITORY "${TARRY_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(tarry)
else()
  find_package(tarry 0.1 REQUIRED)
endif()

add_executable(one-route ../one_route.cpp)
target_link_libraries(one-route PRIVATE tarry::engine)

add_executable(own-subject ../own_subject.cpp)
target_link_libraries(own-subject PRIVATE tarry::sim rdkafka)
