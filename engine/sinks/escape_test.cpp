#include "engine/sinks/escape.hpp"

#include <gtest/gtest.h>

namespace tarry::sinks {
namespace {

using namespace std::string_literals;

TEST(Utf8, AcceptsEveryLengthUpToTheLastCodePoint) {
  for (const std::string& text : {""s, "a\0é€😀"s, "\xC2\x80"s, "\xE0\xA0\x80"s, "\xED\x9F\xBF"s,
                                  "\xEE\x80\x80"s, "\xEF\xBF\xBF"s, "\xF0\x90\x80\x80"s, "\xF4\x8F\xBF\xBF"s})
    EXPECT_TRUE(is_utf8(text)) << url_encoded(text);
}

TEST(Utf8, RefusesStrayAndMissingBytes) {
  for (const char* bytes : {"\x80", "\xFF", "\xE2\x82", "\xE2\x82z", "é\xC3"})
    EXPECT_FALSE(is_utf8(bytes)) << url_encoded(bytes);
}

TEST(Utf8, RefusesOverlongFormsSurrogatesAndCodesPastUnicode) {
  for (const char* bytes : {"\xC0\x80", "\xC1\xBF", "\xE0\x9F\xBF", "\xF0\x8F\xBF\xBF", "\xED\xA0\x80",
                            "\xED\xBF\xBF", "\xF4\x90\x80\x80", "\xF8\x88\x80\x80\x80"})
    EXPECT_FALSE(is_utf8(bytes)) << url_encoded(bytes);
}

TEST(UrlEncoding, KeepsOnlyUnreservedCharacters) {
  EXPECT_EQ(url_encoded("aZ09-._~"), "aZ09-._~");
  EXPECT_EQ(url_encoded("a b+%/*\0é\xFF"s), "a%20b%2B%25%2F%2A%00%C3%A9%FF");
}

TEST(UrlEncoding, DoesNotReadPastAnEmptyView) {
  EXPECT_EQ(url_encoded({}), "");
  EXPECT_EQ(url_encoded(std::string_view{"abc"}.substr(0, 0)), "");
}

TEST(UrlEncoding, TakesMoreThanLibcurlTakesAtOnce) {
  constexpr std::size_t size = (std::size_t{8} << 20) + 1;
  EXPECT_EQ(url_encoded(std::string(size, ' ')).size(), 3 * size);
}

TEST(AsText, EscapesOnlyUnreadableAndRequestedBytes) {
  EXPECT_EQ(as_text("é %\n\x7F"), "é %%0A%7F");
  EXPECT_EQ(as_text("a#%", "%#"), "a%23%25");
  EXPECT_EQ(as_text("\xE2\x82z\xED\xA0\x80"), "%E2%82z%ED%A0%80");
}

}  // namespace
}  // namespace tarry::sinks
