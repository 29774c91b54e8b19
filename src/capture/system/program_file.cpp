#include "capture/system/program_file.h"

#include <cerrno>
#include <cstdlib>

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/byte_cursor.h"
#include "base/elf_machine.h"
#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view dos_line_end = "its #! line ends in a carriage return (CR)";
constexpr const char* use_dos2unix = "convert it with dos2unix";

// A cause that follows "cannot run NAME: ", and its remedy.
using Obstacle = std::optional<Error>;

Obstacle why_not_executable(const std::string& path, std::string_view subject) {
  const auto because = [&](std::string_view what, std::string remedy) {
    return Error(fmt::format("{} {}", subject, what), std::move(remedy));
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) return because("cannot be reached: " + errno_text(errno), "");
    return lstat(path.c_str(), &status) == 0
               ? because("is a symbolic link to nothing", "mend the link")
               : because("does not exist", "check the path, or install it");
  }
  if (S_ISDIR(status.st_mode)) return because("is a folder", "name a program");
  if (!S_ISREG(status.st_mode)) return because("is not a regular file", "name a program");
  if (access(path.c_str(), X_OK) == 0) return std::nullopt;
  struct statvfs mount{};
  if (statvfs(path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
    return because("is on a file system that is mounted noexec", "copy it elsewhere");
  }
  return because("has no execute permission", "give it that with chmod +x");
}

// The first that may be executed, or else the first that exists. Empty if there is none.
std::string search_path_for(const std::string& name) {
  const char* variable = getenv("PATH");
  const std::string folders = fmt::format("{}:", variable != nullptr ? variable : "/bin:/usr/bin");
  std::string first_found;
  for (size_t start = 0, end = 0; start < folders.size(); start = end + 1) {
    end = folders.find(':', start);
    const std::string path = (end == start ? "." : folders.substr(start, end - start)) + "/" + name;
    if (!why_not_executable(path, "")) return path;
    if (first_found.empty() && access(path.c_str(), F_OK) == 0) first_found = path;
  }
  return first_found;
}

std::string head_of_program(const std::string& path) {
  const Lookup<Descriptor> file = open_regular_file(path);
  ByteBuffer bytes(4096);
  bytes.resize(file ? read_at(*file, 0, bytes) : 0);
  return {bytes.begin(), bytes.end()};
}

// Linkers put the loader's name right after the program headers, so it is within the head.
template <typename Header, typename Segment>
std::string loader_named_in(std::string_view head) {
  const auto header = ByteCursor(bytes_of(head)).read<Header>();
  ByteCursor segments(bytes_of(head));
  segments.skip(header.e_phoff);
  for (size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = segments.read<Segment>();
    if (segment.p_type != PT_INTERP || segment.p_offset >= head.size()) continue;
    const std::string_view rest = head.substr(segment.p_offset);
    return std::string(rest.substr(0, rest.find('\0')));
  }
  return {};
}

Obstacle obstacle_in_elf(std::string_view head, int failure) try {
  // The fields up to the machine are the same in both classes.
  const auto header = ByteCursor(bytes_of(head)).read<Elf32_Ehdr>();
  const bool is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
  if (failure != ENOEXEC) {
    const std::string loader = is_64_bit ? loader_named_in<Elf64_Ehdr, Elf64_Phdr>(head)
                                         : loader_named_in<Elf32_Ehdr, Elf32_Phdr>(head);
    return loader.empty() ? std::nullopt : why_not_executable(loader, "its ELF loader " + loader);
  }
  const Architecture built_for = architecture_of_elf(header.e_machine, is_64_bit);
  if (built_for != host_architecture()) {
    return Error(fmt::format("it is built for {}, and this machine is {}",
                             built_for == Architecture::unknown ? "another architecture"
                                                                : name_of(built_for),
                             name_of(host_architecture())),
                 "build it for this one");
  }
  if (header.e_type == ET_REL) return Error("it is an object file", "link it");
  return Error("it is damaged, or is an ELF file but no program", "build it again");
} catch (const Malformed&) {
  return Error("it is an ELF file that is damaged or cut short", "build it again");
}

Obstacle obstacle_in_script(std::string_view head) {
  std::string_view line = head.substr(2, head.find('\n') - 2);
  const std::string interpreter(take_word(line));
  if (interpreter.empty()) return Error("its #! line names no interpreter", "add one");
  return why_not_executable(interpreter, "its interpreter " + interpreter);
}

Error cannot_run_because(const std::string& name, const Error& obstacle) {
  return Error(fmt::format("cannot run {}: {}", name, obstacle.what()), obstacle.remedy());
}

}  // namespace

ProgramFile::ProgramFile(std::string name) : name_(std::move(name)) {
  const bool is_path = name_.find('/') != std::string::npos;
  if (!name_.empty()) path_ = is_path ? name_ : search_path_for(name_);
  if (path_.empty()) {
    const bool is_here = !why_not_executable(name_, "");
    throw cannot_run_because(name_,
                             Error("there is no such program in PATH",
                                   is_here ? fmt::format("for the one here, write ./{}", name_)
                                           : "check its name, or give its path"));
  }
  if (const Obstacle obstacle = why_not_executable(path_, is_path ? "it" : path_)) {
    throw cannot_run_because(name_, *obstacle);
  }
  head_ = head_of_program(path_);
}

std::string_view ProgramFile::interpreter_line() const {
  std::string_view head = head_;
  return head.starts_with("#!") ? take_line(head).substr(2) : "";
}

bool ProgramFile::is_bare_script() const {
  const std::string_view first_line = std::string_view(head_).substr(0, head_.find('\n'));
  return first_line.find('\0') == std::string_view::npos && !head_.starts_with(ELFMAG) &&
         !head_.starts_with("#!") && !head_.starts_with(fmt::format("{}#!", byte_order_mark));
}

bool ProgramFile::has_dos_line_end() const {
  return head_.starts_with("#!") && head_.substr(0, head_.find('\n')).ends_with('\r');
}

Error ProgramFile::why_exec_failed(int failure) const {
  Obstacle obstacle;
  if (head_.starts_with(ELFMAG)) {
    obstacle = obstacle_in_elf(head_, failure);
  } else if (head_.starts_with(byte_order_mark)) {
    obstacle = Error("a byte order mark (BOM) comes before its #! line", use_dos2unix);
  } else if (has_dos_line_end()) {
    obstacle = Error(std::string(dos_line_end), use_dos2unix);
  } else if (head_.starts_with("#!")) {
    obstacle = obstacle_in_script(head_);
    if (!obstacle && (failure == ENOENT || failure == ENOEXEC)) {
      obstacle = Error("the interpreter on its #! line cannot start", "run that alone to see why");
    }
  } else if (failure == ENOEXEC) {
    obstacle = Error("it is neither a Linux program nor a script", "see what `file` says of it");
  }
  if (failure == ETXTBSY) obstacle = Error("it is being written", "wait for its build to end");
  return cannot_run_because(name_, obstacle.value_or(Error(errno_text(failure))));
}

// Shells, env and the dynamic loader all exit with 126 or 127 when they cannot start a program.
std::optional<std::string> ProgramFile::why_start_failed(int status) const {
  if (status == 0 || status > 127) return std::nullopt;
  if (has_dos_line_end()) {
    return fmt::format("{} failed at once, and {}; {}", name_, dos_line_end, use_dos2unix);
  }
  if (status < 126) return std::nullopt;
  return fmt::format(
      "{} exited at once with status {}, which means that a program or library that it needs {}",
      name_, status, status == 127 ? "is missing" : "cannot be run");
}

}  // namespace hotline::capture
