#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/elf_file.h"

namespace hotline::binary {

// Says why a file is not the one sought, or nothing if it is.
using Objection = std::function<std::optional<std::string>(const ElfFile&)>;

Objection unless_build_id_is(const BuildId& expected);
Objection unless_fingerprint_is(const BuildId& expected);

// Tries places for a file, and remembers what was wrong with each.
class FileSearch {
 public:
  // Null unless an ELF file is there that meets no objection.
  std::unique_ptr<ElfFile> try_place(const Place& place, const Objection& objection);
  std::unique_ptr<ElfFile> try_input(std::unique_ptr<InputFile> input, const Objection& objection);
  std::unique_ptr<ElfFile> try_each(const std::vector<Place>& places, const Objection& objection);

  void note(const std::string& place, std::string_view outcome);
  // For a file that was there.
  void refuse(const std::string& place, std::string_view objection);

  // "PLACE: what was wrong", in the order tried.
  const std::vector<std::string>& searched() const { return searched_; }
  // The same for the first file that was there but would not do. Empty if none was.
  const std::string& first_refusal() const { return first_refusal_; }

 private:
  std::vector<std::string> searched_;
  std::string first_refusal_;
};

}  // namespace hotline::binary
