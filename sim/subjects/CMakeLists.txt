tarry_library(subjects DEPENDS history runtime scenario HIDES commands service USES absl::strings fmt::fmt spdlog::spdlog)

# The recipes and the reference subjects. They use only what a user's subject can.
file(GLOB recipes CONFIGURE_DEPENDS recipes/*.cpp reference/*.cpp shared/*.cpp)
list(FILTER recipes EXCLUDE REGEX "_test\\.cpp$")
add_library(tarry_recipes STATIC ${recipes})
target_link_libraries(tarry_recipes PUBLIC tarry::sim PRIVATE PkgConfig::rdkafka)

tarry_tests(subjects_tests BOTH_RDKAFKAS
  SOURCES nodes_test.cpp recipes/stray_resume_test.cpp user_subject_test.cpp
  LIBRARIES tarry_recipes PkgConfig::rdkafka)

foreach(design loop batching transactional)
  tarry_command_test(explore/reference-${design} $<TARGET_FILE:tarry-sim> explore --subject reference-${design}
                     --runs 40 --jobs 1 --shrink-for 0s --out ${CMAKE_CURRENT_BINARY_DIR}/reference-${design})
endforeach()
