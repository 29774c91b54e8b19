#pragma once

#include <string>
#include <vector>

#include "support/recording_builder.h"
#include "support/sample_counts.h"

namespace hotline::test::attribution {

// A made-up recording of a program whose source lines are known by their closing comments.
class MarkedProgram {
 public:
  // `source` is in tests/programs/attribution, and `program` is its build.
  MarkedProgram(const std::string& source, const std::string& program,
                const std::string& event = "cpu-clock", bool with_stacks = false);

  // "landings_x86_64.s:12"
  std::string line(const std::string& mark) const;
  // Of the line's first instruction.
  u64 address(const std::string& mark) const;
  // Just after each instruction of a function that starts so.
  std::vector<u64> addresses_after(const std::string& function, const std::string& mnemonic) const;

  void add(const std::string& mark, int count, const std::vector<std::string>& returns_to = {});

  // Writes the recording, and gives the arguments that read it.
  Arguments input();
  SampleCounts rows(const std::string& keys, const Arguments& options = {});

  RecordingBuilder recording;
  TempDir folder;

 private:
  size_t number_of(const std::string& mark) const;

  std::string source_;
  std::string program_;
  MappedBinary binary_;
};

}  // namespace hotline::test::attribution
