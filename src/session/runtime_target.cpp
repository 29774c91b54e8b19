#include "session/runtime_target.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "capture/system/program_file.h"
#include "runtime/node/node_command.h"

namespace hotline::session {
namespace {

std::optional<TargetRuntime> runtime_named(std::string_view path) {
  const std::string_view name = base_name(path);
  if (name == "python" || name.starts_with("python3") || name.starts_with("libpython3")) {
    return TargetRuntime::python;
  }
  if (name == "java" || name == "libjvm.so") return TargetRuntime::java;
  if (name == "node" || name == "nodejs") return TargetRuntime::node;
  return std::nullopt;
}

std::optional<TargetRuntime> runtime_of_command(const std::vector<std::string>& command) {
  std::span words = command;
  // These run the first of their arguments that is neither an option nor a setting.
  for (bool is_prefixed = false; words.size() > 1; words = words.subspan(1)) {
    const std::string_view word = words.front();
    const bool is_setting = word.starts_with('-') || word.find('=') != word.npos;
    if (base_name(word) != "env" && !(is_prefixed && is_setting)) break;
    is_prefixed = true;
  }
  if (const auto named = runtime_named(words.front())) return named;
  try {
    const capture::ProgramFile program(words.front());
    for (const std::string_view word : split(program.interpreter_line(), ' ')) {
      if (const auto named = runtime_named(word)) return named;
    }
    if (runtime::node::starts_node(command, program.path())) return TargetRuntime::node;
    // A JDK's tools, such as javac, are all its one launcher.
    std::error_code failure;
    const std::filesystem::path file = std::filesystem::canonical(program.path(), failure);
    if (exists(file.parent_path() / "../lib/libjli.so", failure)) return TargetRuntime::java;
    return runtime_named(file.native());
  } catch (const Error&) {
    return std::nullopt;  // Launching it will say why.
  }
}

std::optional<TargetRuntime> runtime_of_process(i32 id) {
  const Lookup<std::string> maps = read_file(fmt::format("/proc/{}/maps", id));
  for (std::string_view text = maps ? *maps : std::string_view(); !text.empty();) {
    const std::string_view line = take_line(text);
    if (line.find(" r-xp ") == line.npos) continue;
    if (const auto named = runtime_named(line)) return named;
  }
  return std::nullopt;
}

}  // namespace

std::optional<TargetRuntime> runtime_of(const capture::Target& target) {
  if (!target.is_named()) {
    return target.command.empty() ? std::nullopt : runtime_of_command(target.command);
  }
  for (const std::vector<i32>& ids : {target.pids, target.tids}) {
    if (!ids.empty()) return runtime_of_process(ids.front());
  }
  return std::nullopt;
}

}  // namespace hotline::session
