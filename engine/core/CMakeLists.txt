tarry_library(core DEPENDS formats USES absl::btree absl::flat_hash_map fmt::fmt)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
tarry_tests(core_tests SOURCES ${tests} LIBRARIES tarry_core)
