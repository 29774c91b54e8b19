#include "analysis/c2c/advice.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::analysis::c2c {
namespace {

using Fields = std::vector<const Field*>;

// The wording for one programming language.
struct Idiom {
  std::string align_type;
  std::string align_member;
};

Idiom idiom_of(const Line& line, u32 line_size) {
  const auto costliest = std::ranges::max_element(line.accesses, {}, &Access::percent);
  const std::string& file = costliest->site.file;
  if (file.ends_with(".rs")) {
    const std::string attribute = fmt::format("#[repr(align({}))]", line_size);
    return {attribute, fmt::format("a {} wrapper", attribute)};
  }
  if (file.ends_with(".c")) {
    return {fmt::format("__attribute__((aligned({})))", line_size),
            fmt::format("_Alignas({})", line_size)};
  }
  const std::string specifier = fmt::format("alignas({})", line_size);
  return {specifier, specifier};
}

// "a", "a and b", "a, b and c", "a, b, c and 2 more"
std::string listed(const Fields& fields) {
  constexpr size_t most = 3;
  std::vector<std::string> names;
  for (const Field* field : fields) {
    if (std::ranges::count(names, field->label()) == 0) names.push_back(field->label());
  }
  if (names.size() > most + 1) {
    names[most] = fmt::format("{} more", names.size() - most);
    names.resize(most + 1);
  }
  if (names.size() < 2) return names.empty() ? "the rest" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

Fields fields_where(const Line& line, bool (*wanted)(const Field&)) {
  Fields fields;
  for (const Field& field : line.fields) {
    if (wanted(field)) fields.push_back(&field);
  }
  return fields;
}

// "counts" for "counts[3]"; empty for what is no array element.
std::string array_of(const Field& field) {
  const std::string& name = field.name.field;
  return name.ends_with(']') ? name.substr(0, name.rfind('[')) : std::string();
}

// For the fields of a line that holds several objects of one kind.
std::optional<std::string> spread_objects(const Fields& fields, const Idiom& idiom) {
  for (const Field* first : fields) {
    for (const Field* second : fields) {
      const DataName& name = first->name;
      if (first == second || first->writers.empty()) continue;
      if (first->writers == second->writers) continue;
      if (!array_of(*first).empty() && array_of(*first) == array_of(*second)) {
        return fmt::format(
            "give each element of {} a line of its own, by wrapping {} in a struct with {}",
            array_of(*first), name.type, idiom.align_type);
      }
      if (!name.owner.empty() && name.owner == second->name.owner &&
          name.owner_start != second->name.owner_start) {
        return fmt::format("align {} ({} bytes) with {}, so that no two of them share a line{}",
                           name.owner, name.owner_size, idiom.align_type,
                           name.global ? "" : ", and allocate it with that alignment");
      }
    }
  }
  return std::nullopt;
}

std::string separate(const Line& line, const Idiom& idiom) {
  const Fields all = fields_where(line, [](const Field&) { return true; });
  if (const std::optional<std::string> advice = spread_objects(all, idiom)) return *advice;
  const Fields written =
      fields_where(line, [](const Field& field) { return !field.writers.empty(); });
  const Fields read = fields_where(line, [](const Field& field) { return field.writers.empty(); });
  if (written.empty()) return fmt::format("put {} on separate lines", listed(all));
  const bool same_writers = std::ranges::all_of(
      written, [&](const Field* field) { return field->writers == written.front()->writers; });
  if (same_writers && !read.empty()) {
    return fmt::format("move the often written {} off the line of the read-mostly {}, with {}",
                       listed(written), listed(read), idiom.align_member);
  }
  return fmt::format("put {} on separate lines, with {} on each", listed(written),
                     idiom.align_member);
}

bool is_lock(const Field* field) {
  const std::string words = field->name.type + field->name.field;
  return std::ranges::any_of(std::array{"mutex", "Mutex", "lock_t", "Lock", "spinlock", "::lock"},
                             [&words](const char* word) { return words.find(word) != words.npos; });
}

std::string share_less(const Fields& shared) {
  if (std::ranges::any_of(shared, is_lock)) return "take the lock less often, or split it";
  if (std::ranges::all_of(shared, [](const Field* field) { return field->writers.size() < 2; })) {
    return "write it less often, or let the readers keep a copy";
  }
  return "give each thread its own copy, or update it less often";
}

}  // namespace

std::string advise(const Line& line, u32 line_size) {
  const Idiom idiom = idiom_of(line, line_size);
  const Fields shared = fields_where(line, [](const Field& field) { return field.truly_shared; });
  const Fields own = fields_where(line, [](const Field& field) { return !field.truly_shared; });
  std::string sentence = "too few accesses were sampled to tell who shares what: record for longer";
  if (line.verdict == Verdict::false_sharing) {
    sentence = separate(line, idiom);
  } else if (line.verdict == Verdict::true_sharing) {
    sentence = fmt::format("padding will not help, since several threads use {}: {}",
                           listed(shared), share_less(shared));
  } else if (line.verdict == Verdict::mixed && own.empty()) {
    sentence = separate(line, idiom) + ", though threads will still share each of them";
  } else if (line.verdict == Verdict::mixed) {
    sentence = fmt::format("give {} {} own, with {}; padding will not help {}, which threads share",
                           listed(own), own.size() == 1 ? "a line of its" : "lines of their",
                           idiom.align_member, listed(shared));
  }
  sentence.front() = static_cast<char>(sentence.front() - 'a' + 'A');
  return sentence + ".";
}

}  // namespace hotline::analysis::c2c
