#pragma once

#include <memory>
#include <vector>

#include "base/notices.h"
#include "capture/request.h"
#include "runtime/node/dump_folder.h"

namespace hotline::session {

// Has a launched Node program announce its code. It must outlive the command and the recording.
class NodeLaunch {
 public:
  // Does nothing unless it `is_wanted`, and the command is the target and seems to run Node.
  // Throws Error if there is no such program.
  NodeLaunch(const capture::Target& target, const binary::SymbolOptions& symbols, bool is_wanted,
             Notices& notices);

  capture::Request applied_to(capture::Request request) const;
  void add_to(std::vector<profile::SampleSink*>& sinks) const;

 private:
  std::unique_ptr<runtime::node::DumpFolder> dumps_;
  std::vector<std::string> environment_;
};

}  // namespace hotline::session
