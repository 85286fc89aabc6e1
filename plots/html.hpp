#pragma once

#include <string>
#include <string_view>

namespace tarry::plots {

/// For the content of an HTML or XML element, or an attribute in double quotes.
std::string escape_html(std::string_view text);

/// For a URL's path, or a data URL, in double quotes.
std::string percent_encode(std::string_view bytes);

/// A whole page, which can load and run nothing. The title is text, and the body HTML.
std::string html_page(std::string_view title, std::string_view body);

/// `kind` is "pass", "fail" or "error".
std::string badge(std::string_view kind, std::string_view text);

}  // namespace tarry::plots
