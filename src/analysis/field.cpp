#include "analysis/field.h"

#include <algorithm>
#include <cctype>
#include <string>

#include <fmt/format.h>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::analysis {
namespace {

struct FieldNames {
  Field field;
  std::string_view name;
  std::string_view heading;
};

// A short name means the first that it starts.
constexpr FieldNames field_names[] = {
    {Field::pid, "pid", "Pid:Command"},
    {Field::tid, "tid", "Tid:Command"},
    {Field::tgid, "tgid", "Tgid:Command"},
    {Field::comm, "comm", "Command"},
    {Field::dso, "dso", "Shared Object"},
    {Field::symbol, "symbol", "Symbol"},
    {Field::cpu, "cpu", "CPU"},
    {Field::srcline, "srcline", "Source:Line"},
    {Field::srcfile, "srcfile", "Source File"},
    {Field::overhead, "overhead", "Overhead"},
    {Field::children, "overhead_children", "Children"},
    {Field::sample, "sample", "Samples"},
    {Field::period, "period", "Period"},
};

const FieldNames& names_of(Field field) {
  return *std::ranges::find(field_names, field, &FieldNames::field);
}

Field field_named(std::string_view typed) {
  std::string name(typed);
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<u8>(letter)));
  std::vector<std::string_view> known;
  for (const FieldNames& names : field_names) {
    if (names.name.starts_with(name)) return names.field;
    known.push_back(names.name);
  }
  throw Error(fmt::format("hotline has no key or field '{}'", typed),
              fmt::format("choose from {}", fmt::join(known, ", ")));
}

}  // namespace

bool contains(std::span<const Field> fields, Field field) {
  return std::ranges::find(fields, field) != fields.end();
}

std::string_view name_of(Field field) { return names_of(field).name; }

std::string_view heading_of(Field field) { return names_of(field).heading; }

Fields parse_fields(std::string_view list) {
  Fields fields;
  for (std::string_view words : split(list, ',')) {
    while (!words.empty()) {
      const Field field = field_named(take_word(words));
      if (!contains(fields, field)) fields.push_back(field);
    }
  }
  if (fields.empty()) throw Error("the list is empty", "name a key, such as symbol");
  return fields;
}

}  // namespace hotline::analysis
