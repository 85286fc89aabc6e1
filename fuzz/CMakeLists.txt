if(NOT TARRY_SANITIZE MATCHES fuzzer)
  add_library(tarry_fuzz OBJECT parsers.cpp) # For clang-tidy.
  target_link_libraries(tarry_fuzz PRIVATE tarry::engine)
  return()
endif()

add_executable(tarry-fuzz
  parsers.cpp
  ../engine/config/text.cpp
  ../engine/config/units.cpp
  ../engine/core/metadata.cpp
  ../engine/core/schedule/store_format.cpp
  ../engine/dialects/dialects.cpp
  ../engine/dialects/rfc3339.cpp
  ../sim/cluster/wire/batch.cpp
  ../sim/cluster/wire/compression.cpp
  ../sim/cluster/wire/fetch.cpp
  ../sim/cluster/wire/group.cpp
  ../sim/cluster/wire/produce.cpp
  ../sim/cluster/wire/protocol.cpp
  ../sim/cluster/wire/transaction.cpp)
target_include_directories(tarry-fuzz PRIVATE ../engine/include)
target_compile_options(tarry-fuzz PRIVATE -w) # The other builds hold the code to GCC's warnings.
target_link_libraries(tarry-fuzz PRIVATE Boost::iostreams fmt::fmt PkgConfig::codecs PkgConfig::sinks)
