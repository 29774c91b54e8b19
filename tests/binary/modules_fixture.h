#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/file.h"
#include "binary/module_table.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::binary {

using namespace test;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A module table with a cache of its own, as for a recording unless `machine` says otherwise.
struct TestModules {
  explicit TestModules(SymbolOptions options = {}, SampledMachine machine = {});

  const Module& map(const MappedFile& mapping) {
    return table[table.add_user_mapping(mapping).module];
  }
  const Module& map(const std::string& path, const BuildId& id = {}) {
    return map({.pid = absent_pid, .path = path, .build_id = id, .executable = true});
  }
  std::string notice_text() const;

  static constexpr i32 absent_pid = 1 << 30;
  TempDir cache;
  Notices notices;
  ModuleTable table;
};

// Runs a shell script in `folder`, and returns its output. Throws if a command fails.
std::string shell(const TempDir& folder, const std::string& script);
std::string program_source(const std::string& name);
BuildId build_id_of(const std::string& path);

// Where a test program has these bytes, found without reading it as ELF.
FileOffset offset_of_mark(const std::string& path, std::string_view mark = "HOTLINE!");
// The function's name, or "?".
std::string name_at(const Module& module, FileOffset offset);
// "function file:line" for each frame, with the file's folder left out.
std::vector<std::string> chain_at(const Module& module, FileOffset offset);
// "chain.cpp:15", for the line of a test program that ends in this comment.
std::string line_with_comment(const std::string& source, const std::string& comment);

}  // namespace hotline::binary
