#include "runtime/node/dump_folder.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "runtime/node/agent/folder_variable.h"
#include "runtime/node/agent_file.h"

namespace hotline::runtime::node {

// V8 announces its jitdump by mapping it as code.
Lookup<std::unique_ptr<DumpFolder>> DumpFolder::make() {
  const char* chosen = getenv("TMPDIR");
  for (const char* parent : {chosen, "/tmp", "/var/tmp"}) {
    if (parent == nullptr || *parent != '/' || forbids_code(parent)) continue;
    std::string path = fmt::format("{}/hotline-node-XXXXXX", parent);
    if (mkdtemp(path.data()) != nullptr) return std::make_unique<DumpFolder>(std::move(path));
  }
  return Miss{"each of TMPDIR, /tmp and /var/tmp is read-only or mounted noexec"};
}

// Once it has another name, a descendant that lives on cannot add to it.
DumpFolder::~DumpFolder() {
  const std::string leaving = path_ + ".ended";
  const bool is_renamed = rename(path_.c_str(), leaving.c_str()) == 0;
  std::error_code ignored;
  std::filesystem::remove_all(is_renamed ? leaving : path_, ignored);
}

std::vector<std::string> DumpFolder::environment(const std::string& agent) const {
  // The user's own libraries stay first, as AddressSanitizer's must.
  const char* preloaded = getenv("LD_PRELOAD");
  const bool has_own = preloaded != nullptr && *preloaded != '\0';
  return {fmt::format("LD_PRELOAD={}{}{}", has_own ? preloaded : "", has_own ? ":" : "", agent),
          fmt::format("{}={}", agent::folder_variable, path_)};
}

void DumpFolder::on_record(const records::SideBand& record) {
  if (record.type() != records::RecordType::exit) return;
  const auto& task = *record.as<records::TaskRecord>();
  if (task.pid == task.tid) ended_.push_back(task.pid);
}

// By now, a dump that names any sample has been opened.
void DumpFolder::on_batch_end() {
  for (const i32 pid : std::exchange(ended_, {})) {
    unlink(fmt::format("{}/jit-{}.dump", path_, pid).c_str());
  }
}

}  // namespace hotline::runtime::node
