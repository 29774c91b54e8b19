#include "export/svg.h"

#include <algorithm>
#include <array>
#include <iterator>

#include <fmt/format.h>

#include "base/printable.h"
#include "base/units.h"
#include "export/named_stacks.h"
#include "export/redaction.h"

namespace hotline::exports {
namespace {

// In pixels.
constexpr double svg_width = 1200;
constexpr double svg_margin = 10;
constexpr double svg_heading_height = 32;
constexpr double svg_row_height = 17;
constexpr double svg_letter_width = 7.3;
constexpr double narrowest_svg_box = 0.3;
constexpr size_t longest_svg_tip = 400;

struct SvgBox {
  u32 name = 0;
  size_t depth = 0;
  double start = 0;
  double period = 0;
};

// Printable text has nothing else that XML forbids.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&'   ? "&amp;"
               : letter == '<' ? "&lt;"
               : letter == '>' ? "&gt;"
                               : std::string_view(&letter, 1);
  }
  return escaped;
}

std::string fitted(std::string_view text, size_t columns) {
  if (display_width(text) <= columns) return std::string(text);
  return columns < 3 ? "" : std::string(clip_to_width(text, columns - 1)) + "…";
}

// The stacks are in order, so a box lasts for as long as they share the names up to it.
std::vector<SvgBox> boxes_of(const NamedStacks& named, double least_period) {
  std::vector<SvgBox> boxes;
  std::vector<SvgBox> open;
  double position = 0;
  const auto close_from = [&](size_t depth) {
    for (; open.size() > depth; open.pop_back()) {
      open.back().period = position - open.back().start;
      if (open.back().period >= least_period) boxes.push_back(open.back());
    }
  };
  for (const auto& [names, weight] : named.stacks) {
    close_from(std::ranges::mismatch(open, names, {}, &SvgBox::name).in1 - open.begin());
    while (open.size() < names.size()) open.push_back({names[open.size()], open.size(), position});
    position += weight.period;
  }
  close_from(0);
  return boxes;
}

// A few thin towers must not push all else off the reader's screen.
void cut_thin_towers(std::vector<SvgBox>& boxes, double least_period) {
  constexpr size_t rows_always_kept = 40;
  size_t rows = rows_always_kept;
  for (const SvgBox& box : boxes) {
    if (box.period >= least_period) rows = std::max(rows, box.depth + 1);
  }
  std::erase_if(boxes, [rows](const SvgBox& box) { return box.depth >= rows; });
}

// The hue tells the kind of code, as on the page. The shade tells neighbours apart.
std::string svg_colour(CodeKind kind, std::string_view name) {
  // In the order of CodeKind.
  constexpr auto colours = std::to_array<std::array<unsigned, 3>>({{205, 205, 205},
                                                                   {240, 175, 110},
                                                                   {130, 195, 230},
                                                                   {205, 170, 230},
                                                                   {155, 210, 145},
                                                                   {120, 210, 200}});
  unsigned shade = 0;
  for (const char letter : name) shade = (shade * 31 + static_cast<u8>(letter)) % 41;
  const auto [red, green, blue] = colours[static_cast<size_t>(kind)];
  return fmt::format("#{:02x}{:02x}{:02x}", red - 25 + shade, green - 25 + shade,
                     blue - 25 + shade);
}

}  // namespace

std::string flame_graph_svg(const Subject& subject) {
  NamedStacks named = name_stacks(subject, std::identity());
  if (subject.redact) {
    std::vector<std::string*> texts;
    for (std::string& name : named.names) texts.push_back(&name);
    redact({}, texts);
  }
  profile::Weight total;
  for (const NamedStacks::Stack& stack : named.stacks) total += stack.weight;
  const double scale = (svg_width - 2 * svg_margin) / std::max(total.period, 1.0);
  std::vector<SvgBox> boxes = boxes_of(named, narrowest_svg_box / scale);
  cut_thin_towers(boxes, total.period / 50);
  const size_t rows = boxes.empty() ? 0 : std::ranges::max(boxes, {}, &SvgBox::depth).depth + 1;
  const double bottom = svg_heading_height + static_cast<double>(rows) * svg_row_height;

  const profile::Metric metric = subject.metric(subject.metrics.front());
  const std::string amount = metric.is_time() ? fmt::format("{:.2f} s", total.period / 1e9)
                                              : fmt::format("{:.0f} events", total.period);
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" "
      "font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"12\" "
      "fill=\"#111316\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
      "<text x=\"{2}\" y=\"20\" font-size=\"14\">{3}: {4}, in {5}</text>\n",
      svg_width, bottom + svg_margin, svg_margin, xml_text(printable(metric.name)), amount,
      counted(static_cast<u64>(total.samples), "sample"));
  for (const SvgBox& box : boxes) {
    const std::string& name = named.names[box.name];
    const double left = svg_margin + box.start * scale;
    const double width = box.period * scale;
    const double top = bottom - static_cast<double>(box.depth + 1) * svg_row_height;
    fmt::format_to(std::back_inserter(svg),
                   "<g><title>{} ({:.2f}%)</title><rect x=\"{:.1f}\" y=\"{}\" width=\"{:.1f}\" "
                   "height=\"{}\" rx=\"2\" fill=\"{}\"/>",
                   xml_text(fitted(name, longest_svg_tip)), 100 * box.period / total.period, left,
                   top, std::max(width - 0.5, narrowest_svg_box), svg_row_height - 1,
                   svg_colour(box.depth == 0 ? CodeKind::unknown : named.kinds[box.name], name));
    const std::string label =
        fitted(name, static_cast<size_t>(std::max(width - 5, 0.0) / svg_letter_width));
    if (!label.empty()) {
      fmt::format_to(std::back_inserter(svg), "<text x=\"{:.1f}\" y=\"{}\">{}</text>", left + 3,
                     top + 12, xml_text(label));
    }
    svg += "</g>\n";
  }
  return svg + "</svg>\n";
}

}  // namespace hotline::exports
