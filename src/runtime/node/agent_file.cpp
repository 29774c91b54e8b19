#include "runtime/node/agent_file.h"

#include <filesystem>

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

namespace hotline::runtime::node {
namespace {

constexpr u8 agent_bytes[] = {
#include "node_agent.inc"
};

// Whoever else could write to the folder could run code in the program.
bool is_private_to_user(const std::string& folder) {
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

bool forbids_code(const std::string& folder) {
  struct statvfs mount{};
  return statvfs(folder.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0;
}

Lookup<std::string> install_agent(const std::string& cache) try {
  if (cache.empty()) return Miss{"there is no home folder"};
  const std::string folder =
      std::filesystem::absolute(cache) / fmt::format(".hotline-{}", geteuid());
  if (folder.find_first_of(" :$") != folder.npos) {
    return Miss{fmt::format("LD_PRELOAD cannot hold the path {}", folder)};
  }
  std::filesystem::create_directories(cache);
  if (mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) {
    return Miss{fmt::format("cannot make {}: {}", folder, errno_text(errno))};
  }
  if (!is_private_to_user(folder)) return Miss{"others may write to " + folder};
  if (forbids_code(folder)) return Miss{folder + " is mounted noexec"};

  const std::string_view agent = text_of(agent_bytes);
  std::string path = fmt::format("{}/node-{:x}.so", folder, std::hash<std::string_view>()(agent));
  if (const Lookup<std::string> found = read_file(path); !found || *found != agent) {
    replace_file(path, agent);
    chmod(path.c_str(), 0644);
  }
  return path;
} catch (const std::filesystem::filesystem_error& error) {
  return Miss{fmt::format("cannot make {}: {}", cache, error.code().message())};
} catch (const Error& error) {
  return Miss{error.what()};
}

}  // namespace hotline::runtime::node
