#include "analysis/c2c/advice.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/c2c/idiom.h"

namespace hotline::analysis::c2c {
namespace {

using Fields = std::vector<const Field*>;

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

std::string and_allocate(const DataName& name, const Idiom& idiom) {
  return name.global || idiom.allocation.empty() ? ""
                                                 : ", and allocate it with " + idiom.allocation;
}

// For the fields of a line that holds several objects of one kind.
std::optional<std::string> spread_objects(const Fields& fields, const Idiom& idiom) {
  for (const Field* first : fields) {
    for (const Field* second : fields) {
      const DataName& name = first->name;
      if (first == second || first->writers.empty()) continue;
      if (first->writers == second->writers) continue;
      if (!name.owner.empty() && name.owner == second->name.owner && name.owner_start &&
          second->name.owner_start && name.owner_start != second->name.owner_start) {
        return fmt::format("{} {} ({} bytes) with {}, so that no two of them share a line{}",
                           idiom.verb, name.owner, name.owner_size, idiom.on_type,
                           and_allocate(name, idiom));
      }
      if (!array_of(*first).empty() && array_of(*first) == array_of(*second)) {
        return fmt::format(
            "give each element of {} a line of its own, by wrapping {} in a struct with {}",
            array_of(*first), name.type, idiom.on_type);
      }
    }
  }
  return std::nullopt;
}

const std::string& means_for(const Line& line, const Idiom& idiom) {
  const auto is_plain_global = [](const Field& field) {
    return field.name.global && field.name.owner.empty();
  };
  return std::ranges::any_of(line.fields, is_plain_global) ? idiom.on_globals : idiom.on_members;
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
                       listed(written), listed(read), means_for(line, idiom));
  }
  return fmt::format("put {} on separate lines, with {}", listed(written), means_for(line, idiom));
}

// A slot for each thread is on one line, or two.
bool has_threads_on_many_lines(const Finding& finding, const std::vector<Line>& lines) {
  constexpr size_t many = 3;
  std::map<i32, size_t> counts;
  for (const size_t index : finding.lines) {
    for (const ThreadUse& use : lines[index].threads) {
      if (use.written != 0) counts[use.thread.tid] += lines[index].spread_over.value_or(1);
    }
  }
  return 2 * std::ranges::count_if(counts, [](const auto& entry) { return entry.second >= many; }) >
         std::ssize(counts);
}

// Two threads do the same thing to neighbours.
bool is_dealt_out(const Line& line) {
  const auto role_of = [&line](const Access& access) {
    const std::string& field = line.fields[access.field].name.field;
    return field.empty() ? access.site.symbol : with_any_index(field);
  };
  return std::ranges::any_of(line.accesses, [&](const Access& one) {
    return std::ranges::any_of(line.accesses, [&](const Access& other) {
      return one.field != other.field && one.tids != other.tids && role_of(one) == role_of(other);
    });
  });
}

// Padding every element would multiply the array's size.
std::string split_array(const Line& line) {
  const Access& costliest = line.costliest_access();
  if (!is_dealt_out(line)) {
    return fmt::format("keep {} in separate arrays, since different threads use them",
                       listed(fields_where(line, [](const Field&) { return true; })));
  }
  const DataName& name = line.fields[costliest.field].name;
  const std::string array = name.path.substr(0, name.path.find('['));
  const std::string& symbol = costliest.site.symbol;
  const bool is_openmp =
      symbol.find("_omp_fn") != symbol.npos || symbol.find("omp_outlined") != symbol.npos;
  const char* how =
      is_openmp ? "use schedule(static), with no chunk size"
      : std::ranges::count(name.path, '[') > 1
          ? "split it by its first index, or make the thread that index"
          : "loop from its start to its end, and not in steps of the number of threads";
  return fmt::format("deal {} out in blocks, so that each thread has one contiguous part: {}",
                     array.empty() || array == name.path ? "the array" : array, how);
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

std::string as_sentence(std::string words) {
  words.front() = static_cast<char>(words.front() - 'a' + 'A');
  return words + ".";
}

std::string advise(const Line& line, u32 line_size) {
  const Idiom idiom = idiom_at(line.costliest_access().site, line_size);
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
                           means_for(line, idiom), listed(shared));
  }
  return as_sentence(sentence);
}

}  // namespace

void add_advice(Report& report) {
  for (Line& line : report.lines) line.advice = advise(line, report.line_size);
  for (Finding& finding : report.findings) {
    finding.advice = report.lines[finding.shown].advice;
    if (finding.verdict != Verdict::false_sharing ||
        !has_threads_on_many_lines(finding, report.lines)) {
      continue;
    }
    finding.advice = as_sentence(split_array(report.lines[finding.shown]));
    for (const size_t index : finding.lines) report.lines[index].advice = finding.advice;
  }
}

}  // namespace hotline::analysis::c2c
