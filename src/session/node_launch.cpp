#include "session/node_launch.h"

#include <fmt/format.h>

#include "binary/cache_layout.h"
#include "capture/system/program_file.h"
#include "runtime/node/agent_file.h"
#include "runtime/node/node_command.h"

namespace hotline::session {

NodeLaunch::NodeLaunch(const capture::Target& target, const binary::SymbolOptions& symbols,
                       bool is_wanted, Notices& notices) {
  namespace node = runtime::node;
  if (!is_wanted || target.command.empty() || target.is_named()) return;
  if (!node::starts_node(target.command, capture::ProgramFile(target.command.front()).path())) {
    return;
  }
  const auto give_up = [&](const Miss& miss, std::string_view remedy) {
    notices.add(Severity::warning,
                fmt::format("JavaScript will have no names: {}; {}", miss.reason, remedy));
  };
  const Lookup<std::string> agent = node::install_agent(binary::cache_folder(symbols));
  if (!agent) {
    give_up(agent.miss(), "give another folder with --buildid-dir");
    return;
  }
  Lookup<std::unique_ptr<node::DumpFolder>> dumps = node::DumpFolder::make();
  if (!dumps) {
    give_up(dumps.miss(), "set TMPDIR to another folder");
    return;
  }
  dumps_ = std::move(*dumps);
  environment_ = dumps_->environment(*agent);
}

capture::Request NodeLaunch::applied_to(capture::Request request) const {
  request.environment.insert(request.environment.end(), environment_.begin(), environment_.end());
  return request;
}

void NodeLaunch::add_to(std::vector<profile::SampleSink*>& sinks) const {
  if (dumps_) sinks.push_back(dumps_.get());
}

}  // namespace hotline::session
