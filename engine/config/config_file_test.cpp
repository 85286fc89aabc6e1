#include "engine/config/config_file.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "engine/config/flags.hpp"
#include "engine/config/text_file.hpp"

namespace tarry::config {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;

const std::string one_route = "[[route]]\nfrom = 'a'\nto = 'b'\n";

class ConfigFile : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  const std::string& save(const std::string& text) {
    std::ofstream{path, std::ios::binary} << text;
    return path;
  }

  /// The message of the ConfigError that `load` throws, without the file's name, or "accepted" if there is
  /// none.
  std::string error_from(auto load) {
    try {
      load();
    } catch (const ConfigError& error) {
      const std::string message = error.what();
      return message.starts_with(path) ? message.substr(path.size()) : message;
    }
    return "accepted";
  }

  std::string error_for(const std::string& text) {
    return error_from([&] { return load_config(save(text)); });
  }

  std::string path = testing::TempDir() + "tarry-config-" + std::to_string(getpid());
};

TEST_F(ConfigFile, ReadsEveryKey) {
  const Config expected{
      .kafka = {{"bootstrap.servers", "x:1"}, {"linger.ms", "0.5"}, {"check.crcs", "true"}},
      .max_buffered = 1 << 20,
      .routes = {{"a",
                  "b",
                  30min,
                  "n",
                  "g",
                  Ordering::partition,
                  KeyHash::crc32,
                  1min,
                  3,
                  {1s, 1min, 5, 2h},
                  GiveUp::dead_letter,
                  "d"},
                 {.from = "c", .to = "b", .name = "c", .group = "tarry.c", .on_give_up = GiveUp::block}},
  };
  EXPECT_EQ(load_config(save(R"(
    [kafka]
    "bootstrap.servers" = "x:1"
    linger.ms = 0.5
    check.crcs = true
    [engine]
    max_buffered = "1MiB"
    [[route]]
    from = "a"
    to = "b"
    delay = "30m"
    name = "n"
    group = "g"
    ordering = "Partition"
    guarantee = "at-least-once"
    partitioner = "CRC32"
    settle = "1m"
    concurrency = 3
    on_give_up = "dead-letter"
    dead_letter = "d"
    retry = { backoff = "1s", max_backoff = "1m", max_attempts = 5, give_up_after = "2h" }
    [[route]]
    from = "c"
    to = "b")")),
            expected);
}

TEST_F(ConfigFile, IsTheSameHoweverItWasSaved) {
  const Config clean = load_config(save(one_route));
  std::string utf16 = "\xFF\xFE";
  for (const char c : one_route) utf16 += {c, '\0'};
  for (const std::string& text : {"\xEF\xBB\xBF" + one_route, "[[route]]\r\nfrom = 'a'\r\nto = 'b'"s,
                                  "[route]\rfrom = 'a'\rto = 'b'\r"s, utf16}) {
    EXPECT_EQ(load_config(save(text)), clean);
  }
}

TEST_F(ConfigFile, EveryKindOfLineEndingBecomesOneLineFeed) {
  EXPECT_EQ(read_text(save("a\r\nb\rc\n\rd\r\r\ne\r\n\n\0\r"s)), "a\nb\nc\n\nd\n\ne\n\n\0\n"s);
  EXPECT_EQ(read_text(save("")), "");
}

TEST_F(ConfigFile, NamesTheLineTheCauseAndTheNearestName) {
  EXPECT_EQ(error_for("[[route]]\nform = 'a'"), R"(:2: unknown key "form"; did you mean "from"?)");
  EXPECT_EQ(error_for(one_route + "delay = 30"), R"(:4: "30" has no unit; write "30s" or "30ms")");
  EXPECT_EQ(error_for(one_route + "delay = '-1s'"), ":4: delay must not be negative");
  EXPECT_EQ(error_for("\n[[route]]\nfrom = 'a'"), R"(:2: this route needs "to")");
  EXPECT_EQ(error_for(""), ":1: there is no [[route]]");
  EXPECT_THAT(error_for(one_route + "ordering = 'keys'"),
              HasSubstr(R"(:4: unknown ordering "keys"; did you mean "key"?)"));
  EXPECT_THAT(error_for("[kafka]\nsession.timout.ms = 1"),
              testing::EndsWith(R"(did you mean "session.timeout.ms"?)"));
  EXPECT_THAT(error_for("[kafka]\nlinger.ms = 'soon'"), testing::StartsWith(":2: librdkafka"));
  EXPECT_THAT(error_for("\n\nnot toml"), testing::StartsWith(":3: "));
}

TEST_F(ConfigFile, GivesTheLineOfTheKeyThatIsToBlame) {
  EXPECT_THAT(error_for("[[route]]\nfrom = 'a'\nto = 'b c'"), testing::StartsWith(":3: "));
  for (const char* keys :
       {"timeout = '1s'", "dead_letter = 'a'", "grace = '2h'\nschedule = 'tarry'", "targets = ['c']"})
    EXPECT_THAT(error_for(one_route + keys), testing::StartsWith(":4: ")) << keys;
}

TEST_F(ConfigFile, NeedsNoEnvironmentForWhatASimulationIgnores) {
  save(one_route + "[engine]\nmetrics = '${TARRY_TEST_UNSET}'\nlog_format = '${TARRY_TEST_UNSET}'");
  EXPECT_EQ(error_from([&] { return read_config_file(path, {.for_simulation = true}); }), "accepted");
  EXPECT_THAT(error_from([&] { return read_config_file(path); }), HasSubstr("is not set"));
}

TEST_F(ConfigFile, RefusesPropertiesThatBreakAGuaranteeUnderAnyAlias) {
  for (const char* property :
       {"enable.auto.commit = true", "acks = 1", "request.required.acks = 0", "topic.acks = 1",
        "delivery.timeout.ms = 5000", "auto.offset.reset = 'latest'", "enable.idempotence = false",
        "partitioner = 'random'", "group.id = 'g'", "isolation.level = 'read_uncommitted'"}) {
    EXPECT_THAT(error_for(one_route + "[kafka]\n" + property), testing::MatchesRegex(":5: .* is refused: .*"))
        << property;
  }
  EXPECT_EQ(error_for(one_route + "[kafka]\nacks = -1\nauto.offset.reset = 'smallest'"), "accepted");
}

TEST_F(ConfigFile, RefusesRoutesThatClash) {
  EXPECT_THAT(error_for(one_route + one_route), HasSubstr(":4: two routes are named"));
  EXPECT_THAT(error_for(one_route + "[[route]]\nfrom = 'b'\nto = 'a'"),
              HasSubstr(":4: records would go round in a circle"));
  EXPECT_THAT(error_for("[[route]]\nfrom = '^a.*'\nto = 'b'"), HasSubstr("is not a topic name"));
}

TEST_F(ConfigFile, RefusesAFailurePolicyThatContradictsItself) {
  EXPECT_THAT(error_for(one_route + "on_give_up = 'dead-letter'"), HasSubstr("needs a topic in dead_letter"));
  EXPECT_THAT(error_for(one_route + "on_give_up = 'drop'\ndead_letter = 'd'"),
              HasSubstr("would never be used"));
  EXPECT_THAT(error_for(one_route + "dead_letter = 'a'"), HasSubstr("other than the route's source"));
  EXPECT_THAT(error_for(one_route + "retry = { max_attempts = 0 }"), HasSubstr("max_attempts"));
}

TEST_F(ConfigFile, TakesValuesFromTheEnvironment) {
  setenv("TARRY_TEST_SET", "a\"b${c}", 1);
  const auto password = [&](const std::string& text) {
    return load_config(save("kafka.sasl.password = '" + text + "'\n" + one_route)).kafka.at("sasl.password");
  };
  EXPECT_EQ(password("<${TARRY_TEST_SET}>"), "<a\"b${c}>");
  EXPECT_EQ(password("${TARRY_TEST_UNSET:-x}$y$${z}"), "x$y${z}");
  EXPECT_EQ(error_for(one_route + "delay = '${TARRY_TEST_UNSET}'"),
            R"(:4: the environment variable "TARRY_TEST_UNSET" is not set)");
  EXPECT_THAT(error_for("kafka.sasl.password = 'hun${ter'\n" + one_route),
              testing::AllOf(HasSubstr("$${"), testing::Not(HasSubstr("hun"))));
}

TEST_F(ConfigFile, ReadsTheProgramsSettings) {
  const Config config = load_config(
      save("engine = { metrics = ':9464', log_format = 'JSON', shutdown_timeout = '5s' }\n" + one_route));
  EXPECT_EQ(config.metrics, "0.0.0.0:9464");
  EXPECT_EQ(config.log_format, LogFormat::json);
  EXPECT_EQ(config.shutdown_timeout, 5s);
  for (const char* address : {"'9464'", "'localhost'", "'localhost:70000'", "'a:1,b:2'"}) {
    EXPECT_THAT(error_for(one_route + "[engine]\nmetrics = " + address),
                HasSubstr("not an address and a port"));
  }
}

TEST_F(ConfigFile, RefusesExactlyOnceToAHandler) {
  EXPECT_THAT(error_for("route = { from = 'a', to = 'handler:h', guarantee = 'exactly-once' }"),
              HasSubstr("needs a Kafka topic"));
}

TEST_F(ConfigFile, ReadsASchedule) {
  const Route route =
      load_config(save(one_route + "schedule = 'ETF1'\ntargets = ['d', 'c', 'b', 'c']")).routes.at(0);
  EXPECT_EQ(std::tuple(route.schedule, route.store, route.targets, route.grace),
            std::tuple(Schedule::etf1, "tarry.a.schedules", std::vector{"c"s, "d"s}, 20ms));
}

TEST_F(ConfigFile, RefusesAScheduleThatCannotWork) {
  for (const auto& [keys, reason] : std::vector<std::pair<const char*, const char*>>{
           {"schedule = 'sprng'", R"(did you mean "spring"?)"},
           {"schedule = 'tarry'\ndelay = '1s'", "either a `delay` or a `schedule`"},
           {"schedule = 'tarry'\ntargets = ['c']", "`targets` is for"},
           {"schedule = 'etf1'\ntargets = ['a']", "circle"},
           {"schedule = 'tarry'\nstore = 'b'", "can serve nothing else"},
           {"schedule = 'tarry'\ngroup = 'two words'", "the route's `store`"},
           {"schedule = 'tarry'\ngrace = '2h'", "from 0 to 1h"},
           {"store = 'c'", "for a route with a `schedule`"}}) {
    EXPECT_THAT(error_for(one_route + keys), HasSubstr(reason));
  }
}

TEST_F(ConfigFile, ReadsTargetsThatAreUrls) {
  const Config config = load_config(
      save("route = [{ from = 'a', to = 'AMQP://u:P@h/V', timeout = '3s', amqp = { exchange = 'e', "
           "routing_key = '{key}', window = 9 } },"
           "{ from = 'b', to = 'https://h/p?q', http = { headers.X-A = 1, proxy = 'socks5://p' } }]"));
  EXPECT_EQ(std::tuple(config.routes[0].to, config.routes[0].timeout, config.routes[0].amqp),
            std::tuple("amqp://u:P@h/V", 3s, Amqp{"e", "{key}", 9}));
  EXPECT_EQ(config.routes[1].http, (Http{{{"X-A", "1"}}, "socks5://p"}));
}

TEST_F(ConfigFile, RefusesABadTargetWithoutQuotingASecret) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"'ampq://u:hunter2@h'", R"(no kind of target begins with "ampq://"; did you mean "amqp://"?)"},
      {"'amqp://u:hunter2@h:port'", "is not a URL of the form"},
      {"'http://u:hunter2@h/a b'", "is not a valid URL"},
      {"'http:///hunter2'", "is not a valid URL"},
      {"'amqp://h'\namqp.routing_key = '{Key}'", R"(routing_key has no field "Key")"},
      {"'amqp://h'\namqp.exchange = '{key'", "a brace without its partner"},
      {"'amqp://h'\namqp.exchange = '" + std::string(256, 'e') + "'", "longer than the 255 bytes"},
      {"'amqp://h'\nguarantee = 'exactly-once'", "must drop repeats itself"},
      {"'amqp://h'\ntls.ca = 'a'", "is for an amqps:// or https:// target"},
      {"'https://h'\ntls = { certificate = 'hunter2', key = 'hunter2' }", "does not name a file"},
      {"'http://h'\nhttp.headers.A = \"hunter2\\r\\nB: c\"", "has a line break"},
      {"'http://h'\nhttp.headers.'A: b' = 'hunter2'", "is not the name of an HTTP header"},
      {"'http://h'\nhttp.headers.Idempotency-Key = 'a'", "sets the header Idempotency-Key itself"},
      {"'http://h'\ntimeout = '0s'", "timeout must be from"},
  };
  for (const auto& [rest, cause] : cases) {
    EXPECT_THAT(error_for("[[route]]\nfrom = 'a'\nto = " + rest),
                testing::AllOf(HasSubstr(cause), testing::Not(HasSubstr("hunter2"))));
  }
}

TEST_F(ConfigFile, RefusesInputPastItsLimits) {
  EXPECT_THAT(error_for(std::string(2 << 20, '#')), HasSubstr("larger than the limit"));
  EXPECT_THAT(error_for("a = " + std::string(100'000, '[')), testing::StartsWith(":1: "));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "a.";
  EXPECT_THAT(error_for(deep + "a = 1"), HasSubstr("dots in one line"));
}

TEST_F(ConfigFile, FlagsBuildOneRouteAndTheLastPropertyWins) {
  const Config config = from_flags(
      {.brokers = "b:1",
       .from = "a",
       .to = "b",
       .delay = "30s",
       .properties = {"linger.ms=2"},
       .properties_file = save("# comment\r\nlinger.ms = 1\r\nclient.id=x=y\r\nbootstrap.servers=f:1")});
  EXPECT_EQ(config.kafka,
            (Properties{{"bootstrap.servers", "b:1"}, {"client.id", "x=y"}, {"linger.ms", "2"}}));
  EXPECT_THAT(config.routes, testing::ElementsAre(Route{.from = "a",
                                                        .to = "b",
                                                        .delay = 30s,
                                                        .name = "a",
                                                        .group = "tarry.a",
                                                        .on_give_up = GiveUp::block}));
}

TEST_F(ConfigFile, JavasPropertiesAreTranslatedAndAFlagOverridesAnAlias) {
  const Config config =
      from_flags({.from = "a", .to = "b", .properties = {"linger.ms=2"}, .properties_file = save(R"(
bootstrap.servers=f:1
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
    username="u" \
    password='p w;';
key.serializer=org.apache.kafka.common.serialization.StringSerializer
schema.registry.url=https://registry
ssl.truststore.location=ca.pem
ssl.truststore.type=PEM
group.id=g
auto.offset.reset=latest
queue.buffering.max.ms=9
)")});
  EXPECT_EQ(config.kafka, (Properties{{"bootstrap.servers", "f:1"},
                                      {"linger.ms", "2"},
                                      {"sasl.password", "p w;"},
                                      {"sasl.username", "u"},
                                      {"ssl.ca.location", "ca.pem"}}));
}

TEST_F(ConfigFile, AllPropertiesThatCannotWorkAreListedAtOnce) {
  save(
      "ssl.truststore.location=a.jks\nlinger.mss=1\nsasl.jaas.config=a.Krb5LoginModule required "
      "password='hunter2';");
  EXPECT_THAT(error_from([&] { return from_flags({.from = "a", .to = "b", .properties_file = path}); }),
              testing::AllOf(HasSubstr(":1: librdkafka cannot read a Java truststore"),
                             HasSubstr(R"(did you mean "linger.ms"?)"),
                             HasSubstr(":3: only a PLAIN or SCRAM"), testing::Not(HasSubstr("hunter2"))));
}

TEST_F(ConfigFile, AGuessIsMadeOnlyIfItIsClose) {
  for (const char* line : {"rate_limit = 1", "[kafka]\n'schema.registry.url' = 'a'"})
    EXPECT_THAT(error_for(one_route + line),
                testing::AllOf(HasSubstr(R"( ")"), testing::Not(HasSubstr("did you mean"))));
}

TEST_F(ConfigFile, DeadLettersMayReturnToTheirSourceOnlyAfterADelay) {
  const std::string circle = one_route + "dead_letter = 'c'\n[[route]]\nfrom = 'c'\nto = 'a'\n";
  EXPECT_THAT(error_for(circle), HasSubstr("a circle with no `delay`"));
  EXPECT_EQ(error_for(circle + "delay = '1m'"), "accepted");
}

TEST_F(ConfigFile, FlagsAreRefusedWithTheirName) {
  const auto refused = [&](const Flags& flags) { return error_from([&] { return from_flags(flags); }); };
  EXPECT_THAT(refused({.from = "a", .to = "b"}), HasSubstr("-b: no broker"));
  EXPECT_THAT(refused({.from = "a", .to = "b", .delay = "5"}), HasSubstr("--delay: "));
  EXPECT_EQ(refused({.from = "a", .to = "b", .properties_file = save("\nsecret")}),
            ":2: expected name=value");
}

TEST_F(ConfigFile, TakesASecretFromAFileBesideItHoweverThatWasSaved) {
  const std::string secret = path + ".secret";
  const std::string text =
      "kafka.sasl.password = '${file:" + std::filesystem::path{secret}.filename().string() + "}'\n" +
      one_route;
  for (const char* saved : {" p$w", " p$w\n", "\xEF\xBB\xBF p$w\r\n"}) {
    std::ofstream{secret, std::ios::binary} << saved;
    EXPECT_EQ(load_config(save(text)).kafka.at("sasl.password"), " p$w");
  }
  std::filesystem::remove(secret);
  EXPECT_THAT(error_for(text), HasSubstr(":1: " + secret + ": cannot read it"));
}

TEST_F(ConfigFile, ATargetInAnotherClusterNeedsThatClusterAndCannotBeExactlyOnce) {
  const std::string route = "[[route]]\nfrom = 'a'\nto = 'kafka://dr/a'\n";
  const std::string cluster = "clusters.dr.bootstrap.servers = 'far'\n";
  EXPECT_EQ(load_config(save(cluster + route)).clusters.at("dr"), (Properties{{"bootstrap.servers", "far"}}));
  EXPECT_THAT(error_for(route), HasSubstr(":3: there is no table [clusters.dr]"));
  EXPECT_THAT(error_for(cluster + route + "guarantee = 'exactly-once'"),
              HasSubstr(R"(:5: guarantee = "exactly-once" cannot reach the cluster "dr")"));
  EXPECT_THAT(error_for("kafka.bootstrap.servers = 'far'\n" + cluster + route),
              HasSubstr("round in a circle"));
  EXPECT_THAT(
      error_for("[[route]]\nfrom = 'a'\nto = 'kafka://me:hunter2@host/a'"),
      testing::AllOf(HasSubstr("expected kafka://CLUSTER/TOPIC"), testing::Not(HasSubstr("hunter2"))));
}

TEST_F(ConfigFile, RefusesARateOrAForwardedHeaderThatCannotWork) {
  EXPECT_THAT(error_for(one_route + "rate = 0"), HasSubstr(":4: "));
  const std::string web = "[[route]]\nfrom = 'a'\nto = 'http://b'\n";
  EXPECT_THAT(error_for(web + "http.forward_headers = ['HOST']"), HasSubstr("steers the request"));
  EXPECT_THAT(error_for(web + "http.forward_headers = ['a']\nhttp.headers.A = 'x'"), HasSubstr("is in both"));
}

}  // namespace
}  // namespace tarry::config
