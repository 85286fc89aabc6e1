tarry_library(checks DEPENDS history USES absl::flat_hash_map absl::inlined_vector Boost::headers fmt::fmt)

tarry_tests(checks_tests
  SOURCES buffered_test.cpp command_test.cpp commit_test.cpp duplicate_test.cpp early_test.cpp exit_test.cpp give_up_test.cpp integrity_test.cpp
          late_test.cpp loss_test.cpp order_test.cpp outputs_test.cpp schedule_checks_test.cpp verdict_test.cpp
          excuses/obstacles_test.cpp
  LIBRARIES tarry_checks)
tarry_tests(core_model_tests CASES 2000 SOURCES core_model_test.cpp LIBRARIES tarry_core rapidcheck)
tarry_tests(property_tests BOTH_RDKAFKAS CASES 40 SOURCES properties_test.cpp LIBRARIES tarry::sim rapidcheck)
