#include "binary/file_search.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"

namespace hotline::binary {

Objection unless_build_id_is(const BuildId& expected) {
  return [expected](const ElfFile& file) -> std::optional<std::string> {
    if (file.build_id() == expected) return std::nullopt;
    return fmt::format("Another build (its build id is {}, not {})",
                       file.build_id().empty() ? "missing" : file.build_id().hex(), expected.hex());
  };
}

Objection unless_fingerprint_is(const BuildId& expected) {
  return [expected](const ElfFile& file) -> std::optional<std::string> {
    if (file.fingerprint() == expected) return std::nullopt;
    return "Another build (its content differs)";
  };
}

std::unique_ptr<ElfFile> FileSearch::try_place(const Place& place, const Objection& objection) {
  Lookup<Descriptor> file = place.open();
  if (!file) {
    note(place.describe(), file.miss().reason);
    return nullptr;
  }
  const auto held = std::make_shared<const Descriptor>(std::move(*file));
  return try_input(std::make_unique<InputFile>(place, held), objection);
}

std::unique_ptr<ElfFile> FileSearch::try_input(std::unique_ptr<InputFile> input,
                                               const Objection& objection) {
  const std::string place = input->place().describe();
  std::optional<std::string> refusal;
  try {
    auto file = std::make_unique<ElfFile>(std::move(input));
    refusal = objection(*file);
    if (!refusal) return file;
  } catch (const Error& error) {
    refusal = error.what();
  }
  refuse(place, *refusal);
  return nullptr;
}

std::unique_ptr<ElfFile> FileSearch::try_each(const std::vector<Place>& places,
                                              const Objection& objection) {
  for (const Place& place : places) {
    if (std::unique_ptr<ElfFile> file = try_place(place, objection)) return file;
  }
  return nullptr;
}

void FileSearch::refuse(const std::string& place, std::string_view objection) {
  note(place, objection);
  if (first_refusal_.empty()) first_refusal_ = fmt::format("{}: {}", place, objection);
}

void FileSearch::note(const std::string& place, std::string_view outcome) {
  std::string line = fmt::format("{}: {}", place, outcome);
  if (std::ranges::find(searched_, line) == searched_.end()) searched_.push_back(std::move(line));
}

}  // namespace hotline::binary
