tarry_library(subjects DEPENDS history runtime scenario HIDES service USES fmt::fmt spdlog::spdlog)

file(GLOB recipes CONFIGURE_DEPENDS recipes/*.cpp)
list(FILTER recipes EXCLUDE REGEX "_test\\.cpp$")
add_library(tarry_recipes STATIC ${recipes})
target_link_libraries(tarry_recipes PUBLIC tarry::sim PRIVATE PkgConfig::rdkafka)

tarry_tests(subjects_tests BOTH_RDKAFKAS
  SOURCES nodes_test.cpp recipes/stray_resume_test.cpp user_subject_test.cpp
  LIBRARIES tarry_recipes PkgConfig::rdkafka)
