#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace hotline::analysis {

// A column of the list of hot spots.
enum class Field {
  // Measures.
  children,
  overhead,
  sample,
  period,
  // Keys, which samples are grouped by. As in perf, `pid` is a thread and `tgid` a process.
  comm,
  pid,
  tid,
  tgid,
  cpu,
  dso,
  symbol,
  srcline,
  srcfile,
};

using Fields = std::vector<Field>;

constexpr bool is_key(Field field) { return field >= Field::comm; }

bool contains(std::span<const Field> fields, Field field);

// As --sort takes it.
std::string_view name_of(Field field);
// As perf heads the column.
std::string_view heading_of(Field field);

// "comm,dso,sym", in any letter case and without repeats. A name may be cut short, as in perf.
// Throws Error.
Fields parse_fields(std::string_view list);

}  // namespace hotline::analysis
