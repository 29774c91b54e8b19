#include "text/c2c/picture.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "text/table.h"

namespace hotline::text::c2c {
namespace {

using analysis::c2c::Line;
using analysis::c2c::ThreadUse;

constexpr u32 word_bytes = 8;
constexpr size_t drawing_width = sharing::line_bytes / word_bytes * (word_bytes + 1) - 1;
constexpr size_t least_roomy_margin = 14;
constexpr size_t widest_label = 24;
constexpr size_t most_thread_rows = 8;

Span field_cell(const Line& line, u32 byte) {
  for (size_t index = 0; index < line.fields.size(); ++index) {
    if ((line.fields[index].bytes.mask() >> byte & 1) != 0) return {{letter_of(index)}, style::key};
  }
  return {".", style::faint};
}

Span thread_cell(const ThreadUse& use, u32 byte) {
  if ((use.written >> byte & 1) != 0) return {"W", style::hot};
  return (use.read >> byte & 1) != 0 ? Span{"r", style::warm} : Span{".", style::faint};
}

class Drawing {
 public:
  Drawing(u32 first_byte, size_t margin) : first_byte_(first_byte), margin_(margin) {}

  Row ruler() const {
    std::string text(margin_, ' ');
    for (u32 byte = 0; byte < sharing::line_bytes; byte += word_bytes) {
      text += fmt::format("{:<{}}", first_byte_ + byte, word_bytes + 1);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    return {{{text, style::faint}}};
  }

  Row cells(std::string_view label, const std::function<Span(u32)>& cell) const {
    // On a narrow screen there is room only for the first word.
    const std::string text = margin_ >= least_roomy_margin ? fmt::format("    {}", label)
                                                           : std::string(take_word(label));
    Row row{{{padded(std::string(clip_to_width(text, margin_ - 1)), margin_ - 1)}}};
    for (u32 byte = 0; byte < sharing::line_bytes; ++byte) {
      if (byte % word_bytes == 0) row.spans.back().text += ' ';
      const Span span = cell(first_byte_ + byte);
      if (span.style != row.spans.back().style) row.spans.push_back({"", span.style});
      row.spans.back().text += span.text;
    }
    return row;
  }

 private:
  u32 first_byte_;
  size_t margin_;
};

}  // namespace

char letter_of(size_t field) { return static_cast<char>('A' + field % 26); }

std::vector<Pattern> patterns_of(const Line& line) {
  std::vector<Pattern> patterns;
  for (const ThreadUse& use : line.threads) {
    const auto alike = std::ranges::find_if(patterns, [&use](const Pattern& pattern) {
      return pattern.first->written == use.written && pattern.first->read == use.read;
    });
    if (line.threads.size() > most_thread_rows && alike != patterns.end()) {
      ++alike->threads;
    } else {
      patterns.push_back({&use});
    }
  }
  return patterns;
}

std::string label_of(const Pattern& pattern) {
  const process::ThreadLabel& thread = pattern.first->thread;
  if (pattern.threads > 1) return fmt::format("{} and {} more", thread.tid, pattern.threads - 1);
  return fmt::format("{} {}", thread.tid, printable(thread.comm));
}

Rows draw_picture(const Line& line, u32 line_size, size_t width) {
  std::vector<Pattern> patterns = patterns_of(line);
  const size_t left_out = patterns.size() - std::min(patterns.size(), most_thread_rows);
  patterns.resize(patterns.size() - left_out);
  size_t margin = least_roomy_margin;
  for (const Pattern& pattern : patterns) {
    margin = std::max(margin, display_width(label_of(pattern)) + 6);
  }
  margin = std::clamp<size_t>(width - std::min(width, drawing_width), 8,
                              std::min(margin, widest_label + 4));

  Rows rows;
  for (u32 first = 0; first < line_size; first += sharing::line_bytes) {
    const Drawing drawing(first, margin);
    rows.push_back(drawing.ruler());
    rows.push_back(drawing.cells("fields", [&](u32 byte) { return field_cell(line, byte); }));
    for (const Pattern& pattern : patterns) {
      rows.push_back(drawing.cells(label_of(pattern),
                                   [&](u32 byte) { return thread_cell(*pattern.first, byte); }));
    }
  }
  if (left_out > 0) {
    rows.push_back({{{fmt::format("    and {} more patterns of use", left_out), style::faint}}});
  }
  return rows;
}

}  // namespace hotline::text::c2c
