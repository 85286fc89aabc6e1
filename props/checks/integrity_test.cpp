#include "props/checks/checks_fixture.hpp"

namespace tarry::props {
namespace {

TEST_F(Checks, IntegrityCoversKeyValueAndHeaders) {
  for (const auto& [part, name] : {std::pair{&Fingerprint::key, "key"},
                                   {&Fingerprint::value, "value"},
                                   {&Fingerprint::headers, "headers"}}) {
    clear_history();
    produce(0);
    deliver(0).fingerprint.*part = 1;
    EXPECT_THAT(failed_checks(), ElementsAre("integrity"));
    EXPECT_THAT(first_example(), HasSubstr(std::string{"the "} + name + " changed: record 0"));
  }
}

TEST_F(Checks, IntegrityRefusesAWrongSourceAndWhatWasNeverProduced) {
  produce(0);
  deliver(0).source = "in/0/1";
  deliver(9);
  deliver(9).id.reset();
  EXPECT_THAT(failed_checks(), ElementsAre("integrity"));
  EXPECT_EQ(find_violations(build_index())[0].count, 3);
}

TEST_F(Checks, TheEngineMustNameEachRecordsSource) {
  produce(0);
  deliver(0);
  EXPECT_THAT(failed_checks(), IsEmpty());
  spec.routes[0].names_source = true;
  EXPECT_THAT(first_example(), HasSubstr("tarry-source is missing"));
}

}  // namespace
}  // namespace tarry::props
