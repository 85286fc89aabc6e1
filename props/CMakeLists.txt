add_library(tarry_props STATIC
  checks/buffered.cpp
  checks/cancel.cpp
  checks/duplicate.cpp
  checks/early.cpp
  checks/exit.cpp
  checks/give_up.cpp
  checks/integrity.cpp
  checks/late.cpp
  checks/loss.cpp
  checks/order.cpp
  evidence.cpp
  happens_before.cpp
  history.cpp
  journey.cpp
  verdict.cpp
  windows.cpp)
target_link_libraries(tarry_props PRIVATE Boost::headers fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

tarry_tests(props_tests SOURCES checks_test.cpp repeats_test.cpp schedule_checks_test.cpp LIBRARIES tarry_props)
tarry_tests(core_model_tests CASES 2000 SOURCES core_model_test.cpp LIBRARIES tarry::engine rapidcheck)
tarry_tests(property_tests BOTH_RDKAFKAS CASES 40 SOURCES properties_test.cpp LIBRARIES tarry::sim rapidcheck)
