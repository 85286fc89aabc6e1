tarry_library(formats DEPENDS base USES absl::time Boost::headers fmt::fmt PkgConfig::sinks)

tarry_tests(formats_tests
  SOURCES commit_metadata_test.cpp schedule_headers_test.cpp store_record_test.cpp
  LIBRARIES tarry_formats)
