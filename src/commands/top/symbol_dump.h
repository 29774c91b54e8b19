#pragma once

#include <set>

#include "binary/module_table.h"
#include "profile/sample.h"

namespace hotline::commands {

// `top -D`: notes the modules that samples land in, to print their symbol tables.
class SymbolDump final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override { sampled_.insert(sample.leaf().module); }

  void print_tables(const binary::ModuleTable& modules) const;

 private:
  std::set<binary::ModuleId> sampled_;
};

}  // namespace hotline::commands
