#include "plots/html.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace tarry::plots {
namespace {

constexpr std::string_view style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .3rem 1.2rem .3rem 0; border-bottom: 1px solid #e4e4e4 }
td, h1, h3, p { overflow-wrap: anywhere }
th, td:first-child, .figure { white-space: nowrap; font-variant-numeric: tabular-nums }
img { width: 100% }
svg { max-width: 100% }
.lanes { padding-right: 0; background: linear-gradient(90deg, transparent 37px, #d0d0d0 37px 39px, transparent 39px) 0 0 / 76px }
.lanes svg, th svg { display: block; max-width: none }
.lanes + td { min-width: 16rem }
.scrolls { overflow-x: auto }
.pass, .fail, .error { color: white; border-radius: .25em; padding: .05em .5em; white-space: nowrap }
.pass { background: #1a7f4b } .fail { background: #c1121f } .error { background: #7a4a00 }
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view{"<>&\"\n"}.find(c) != std::string_view::npos) {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? '?' : c;  // XML cannot hold control characters at all.
    }
  }
  return result;
}

std::string percent_encode(std::string_view bytes) {
  std::string result;
  for (const char c : bytes) {
    if (c > ' ' && c <= '~' && std::string_view{R"("#%&:<>?\)"}.find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return result;
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
{}</html>
)",
                     escape_html(title), style, body);
}

std::string embedded_picture(const std::filesystem::path& svg_file, std::string_view caption) {
  std::ostringstream svg;
  if (!(svg << std::ifstream{svg_file}.rdbuf())) return "";
  return fmt::format("<p><img alt=\"{}\" src=\"data:image/svg+xml,{}\">\n", escape_html(caption),
                     percent_encode(svg.view()));
}

std::string badge(std::string_view kind, std::string_view text) {
  return fmt::format(R"(<span class="{}">{}</span>)", kind, escape_html(text));
}

}  // namespace tarry::plots
