if(NOT TARRY_SANITIZE MATCHES fuzzer)
  add_library(tarry_fuzz OBJECT parsers.cpp) # Compiled in ordinary builds too, so that clang-tidy sees it.
  target_link_libraries(tarry_fuzz PRIVATE tarry::engine)
  return()
endif()

add_executable(tarry-fuzz
  parsers.cpp
  ../engine/base/packed_record.cpp
  ../engine/base/record_pool.cpp
  ../engine/base/text.cpp
  ../engine/base/units.cpp
  ../engine/formats/commit_metadata.cpp
  ../engine/formats/store_record.cpp
  ../engine/formats/schedule_headers.cpp
  ../engine/formats/rfc3339.cpp
  ../sim/base/crc32c.cpp
  ../sim/protocol/batch.cpp
  ../sim/protocol/compression.cpp
  ../sim/protocol/fields.cpp)
target_include_directories(tarry-fuzz PRIVATE ../engine/include)
target_compile_options(tarry-fuzz PRIVATE -w) # The ordinary builds already check this code for warnings, with GCC.
target_link_libraries(tarry-fuzz PRIVATE
  absl::strings absl::time Boost::headers Boost::iostreams fmt::fmt PkgConfig::codecs PkgConfig::crypto)
