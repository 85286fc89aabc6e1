# What Tarry's static libraries must be linked with. The installed package reads this too.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Boost REQUIRED COMPONENTS context filesystem iostreams)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET liblz4 snappy)
pkg_check_modules(sinks REQUIRED IMPORTED_TARGET libcurl>=7.84 librabbitmq>=0.11 openssl)
# We compile against the system's librdkafka, the oldest supported, so one build runs on every newer one.
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka>=2.0.2)
