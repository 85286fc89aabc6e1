#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Building blocks for the simulator's HTML pages: a run's report, and the index of several runs.
namespace tarry::plots {

/// Escapes text for the content of an HTML or XML element, or for an attribute in double quotes. Control
/// characters other than the line feed become `?`.
std::string escape_html(std::string_view text);

/// Encodes bytes for a URL's path or a data URL. The result is safe in an attribute in double quotes.
std::string percent_encode(std::string_view bytes);

/// Makes a whole page, whose content security policy forbids scripts and loading other files. `title` is
/// plain text. `body` is HTML, which the caller must have escaped.
std::string html_page(std::string_view title, std::string_view body);

/// A paragraph with the picture itself, and not a link to it. Empty if the file is missing.
std::string embedded_picture(const std::filesystem::path& svg_file, std::string_view caption);

/// Makes a coloured label from plain `text`.
/// `kind` chooses the colour, and must be "pass", "fail" or "error".
std::string badge(std::string_view kind, std::string_view text);

}  // namespace tarry::plots
