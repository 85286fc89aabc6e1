find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(civetweb REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

# We compile against the system's librdkafka, the oldest supported, so one build runs on every newer one.
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0.2)
if(TARRY_RDKAFKA_DIR)
  set(CMAKE_BUILD_RPATH "${TARRY_RDKAFKA_DIR}")
endif()

if(NOT TARRY_SANITIZE)
  find_package(Boost REQUIRED COMPONENTS context filesystem iostreams)
  
  find_package(rapidcheck REQUIRED)
  pkg_check_modules(codecs REQUIRED IMPORTED_TARGET liblz4 snappy)
endif()

if(TARRY_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  enable_testing()
endif()
