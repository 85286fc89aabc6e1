#include "plots/order_cycle_svg.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tarry::plots {
namespace {

std::string record_box(const props::RecordHistory& record, std::size_t top) {
  const props::Produced& produced = *record.produced;
  return fmt::format(
      R"(<rect x="1" y="{}" width="460" height="56" rx="6" fill="#eef4fa" stroke="#1f6fb2"/>)"
      R"(<text x="14" y="{}">record {}, at offset {} of partition {}</text><text x="14" y="{}">produced at {}, {}</text>)",
      top, top + 23, static_cast<std::uint64_t>(produced.id), produced.offset, produced.partition, top + 44,
      props::format_instant(produced.t),
      record.arrived() ? "delivered at " + props::format_instant(record.first_delivery().t)
                       : "never delivered");
}

}  // namespace

std::string order_cycle_svg(std::span<const props::RecordHistory* const> chain) {
  constexpr std::size_t max_boxes = 6;
  constexpr std::size_t box_spacing = 100;
  const std::size_t boxes = std::min(chain.size(), max_boxes);
  const std::size_t bottom = 1 + ((boxes - 1) * box_spacing);
  std::string svg = fmt::format(
      R"(<svg role="img" aria-label="The order cycle" width="720" viewBox="0 0 720 {}" font-size="15">)"
      R"(<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)",
      bottom + 58);
  for (std::size_t position = 0; position + 1 < boxes; ++position) {
    const std::size_t top = 1 + (position * box_spacing);
    const std::size_t skipped = position + 2 == boxes ? chain.size() - boxes : 0;
    svg += record_box(*chain[position], top);
    svg += fmt::format(
        R"svg(<path d="M60 {}v44" stroke="#404040" stroke-width="2" marker-end="url(#tip)"/><text x="72" y="{}">must precede{}</text>)svg",
        top + 56, top + 83, skipped == 0 ? "" : fmt::format(", by way of {} more", skipped));
  }
  return svg + record_box(*chain.back(), bottom) +
         fmt::format(
             R"svg(<path d="M461 {}h50V29h-50" fill="none" stroke="#c1121f" stroke-width="2" marker-end="url(#tip)"/>)svg"
             R"(<text x="522" y="{}" fill="#c1121f">but was delivered before</text></svg>)"
             "\n",
             bottom + 28, (bottom / 2) + 33);
}

}  // namespace tarry::plots
