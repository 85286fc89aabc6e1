tarry_library(formats DEPENDS base USES absl::strings absl::time Boost::headers fmt::fmt PkgConfig::crypto)

tarry_tests(formats_tests
  SOURCES command_record_test.cpp commit_metadata_test.cpp rfc3339_test.cpp schedule_headers_test.cpp store_record_test.cpp
  LIBRARIES tarry_formats)
