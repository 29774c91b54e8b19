#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/file.h"
#include "base/notices.h"
#include "binary/module_table.h"

namespace hotline::fuzz {

// A temporary folder that stands for the sampled machine's root, so that the paths in an input lead
// nowhere else. It lasts as long as the process.
class Sandbox {
 public:
  static const Sandbox& instance();
  ~Sandbox();

  // Replaces the file /input, and returns its path.
  std::string store(Bytes input) const;
  // Makes the folders on the way.
  void write(const std::string& path, std::string_view content) const;

  const std::string& folder() const { return folder_; }
  binary::SymbolOptions symbol_options() const;

 private:
  Sandbox();

  std::string folder_;
  Descriptor input_;
};

// The input as a program that a process has mapped.
struct MappedInput {
  static constexpr ProcessAddress start{0x5500'0000};

  explicit MappedInput(Bytes input);

  // So many addresses at most, spread over each part of the file that is code.
  std::vector<ElfAddress> code_addresses(u64 most) const;

  Notices notices;
  binary::ModuleTable modules;
  const binary::Module& module;
};

}  // namespace hotline::fuzz
