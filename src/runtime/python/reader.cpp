#include "runtime/python/reader.h"

#include <condition_variable>
#include <random>
#include <thread>

#include <fmt/format.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "base/unsignalled_thread.h"
#include "binary/elf/symbol_entries.h"
#include "runtime/python/watched_process.h"

namespace hotline::runtime::python {
namespace {

// With many threads to look at, looks come less often.
constexpr int pause_for_each_unit_of_work = 10;

// What a build of the interpreter says of itself.
struct Build {
  Layout layout;
  ElfAddress runtime;
  ElfAddress code_type;
};

// Extension modules need these symbols, so stripping leaves them.
std::optional<ElfAddress> find_exported(const binary::ElfFile& file, std::string_view name) {
  for (const char* table : {".dynsym", ".symtab"}) {
    const binary::Section* section = file.find_section(table);
    if (section == nullptr) continue;
    const binary::SymbolEntries symbols(file, *section);
    for (size_t index = 0; index < symbols.size(); ++index) {
      const binary::SymbolEntry entry = symbols[index];
      if (entry.section != nullptr && symbols.name_of(entry) == name) return entry.address;
    }
  }
  return std::nullopt;
}

Lookup<Build> describe_build(const binary::ElfFile& file) {
  const std::optional<ElfAddress> version_address = find_exported(file, "Py_Version");
  const std::optional<ElfAddress> runtime = find_exported(file, "_PyRuntime");
  const std::optional<ElfAddress> code_type = find_exported(file, "PyCode_Type");
  if (!code_type) return Miss{"it is a Python that exports no symbols"};
  if (!version_address || !runtime) return Miss{"it is older than Python 3.11"};
  if (!file.is_64_bit()) return Miss{"it is a 32-bit Python"};
  const Lookup<ByteBuffer> version = file.read_loaded(*version_address, sizeof(u32));
  const Lookup<ByteBuffer> start = file.read_loaded(*runtime, 1024);
  if (!version || version->size() < sizeof(u32)) return Miss{"its version cannot be read"};
  const Lookup<Layout> layout = layout_of(load<u32>(version->data()), start ? *start : Bytes());
  return layout ? Lookup<Build>({*layout, *runtime, *code_type}) : layout.miss();
}

class PythonReader final : public Reader {
 public:
  bool recognises(const binary::Module& module) const override;
  Lookup<std::shared_ptr<Runtime>> attach(const Host& host) override;
  void report(Notices& notices) override;

 private:
  void wake();
  void look_until(const std::stop_token& stop, std::chrono::milliseconds mean_pause);

  std::map<binary::ModuleId, Lookup<Build>> builds_;
  Tally tally_;
  std::mutex mutex_;
  std::condition_variable_any sleeper_;
  bool has_work_ = false;
  std::vector<std::weak_ptr<WatchedProcess>> processes_;
  std::jthread thread_;
};

// The section is there from 3.10. Older versions are recognised too, so as to say why they have no
// names.
bool PythonReader::recognises(const binary::Module& module) const {
  const binary::ElfFile* file = module.elf_file();
  if (file == nullptr) return false;
  const bool is_named_so =
      module.name().starts_with("python") || module.name().starts_with("libpython");
  return file->find_section(".PyRuntime") != nullptr ||
         (is_named_so && find_exported(*file, "PyEval_EvalCode"));
}

Lookup<std::shared_ptr<Runtime>> PythonReader::attach(const Host& host) {
  auto known = builds_.find(host.module.id());
  if (known == builds_.end()) {
    known = builds_.emplace(host.module.id(), describe_build(*host.module.elf_file())).first;
  }
  const Lookup<Build>& build = known->second;
  if (!build) return build.miss();
  if (LiveMemory(host.pid).is_refused()) {
    return Miss{"its memory may not be read; launch the program under hotline, or run as root"};
  }
  const auto process = std::make_shared<WatchedProcess>(
      host, binary::ProcessFacts::of(host.pid).value_or(binary::ProcessFacts{host.pid}),
      build->layout, build->runtime.value + host.bias, build->code_type.value + host.bias, tally_,
      [this] { wake(); });
  std::unique_lock lock(mutex_);
  std::erase_if(processes_, [](const auto& other) { return other.expired(); });
  processes_.push_back(process);
  lock.unlock();
  wake();
  if (!thread_.joinable()) {
    thread_ = thread_without_signals<std::jthread>(
        [this, pause = host.run.look_pause](const std::stop_token& stop) {
          look_until(stop, pause);
        });
  }
  return std::shared_ptr<Runtime>(process);
}

void PythonReader::wake() {
  const std::lock_guard lock(mutex_);
  has_work_ = true;
  sleeper_.notify_one();
}

// Looks at fixed times would keep meeting a periodic program in one place.
void PythonReader::look_until(const std::stop_token& stop, std::chrono::milliseconds mean_pause) {
  pthread_setname_np(pthread_self(), "hotline-python");
  // With slack, the kernel would wake this thread along with the target's own timers.
  prctl(PR_SET_TIMERSLACK, 1);
  std::minstd_rand random(std::random_device{}());
  std::uniform_real_distribution jitter(0.5, 1.5);
  const auto cpu_time = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  std::chrono::nanoseconds usual_work{0};
  std::unique_lock lock(mutex_);
  while (sleeper_.wait(lock, stop, [this] { return has_work_; }) && !stop.stop_requested()) {
    has_work_ = false;
    const std::vector<std::weak_ptr<WatchedProcess>> processes = processes_;
    lock.unlock();
    const std::chrono::nanoseconds start = cpu_time();
    bool is_any_busy = false;
    for (const std::weak_ptr<WatchedProcess>& known : processes) {
      if (const auto process = known.lock()) is_any_busy |= process->look_around();
    }
    // The pause must not depend on what this look saw.
    usual_work += (cpu_time() - start - usual_work) / 64;
    const std::chrono::nanoseconds pause =
        std::max<std::chrono::nanoseconds>(mean_pause, usual_work * pause_for_each_unit_of_work);
    lock.lock();
    has_work_ |= is_any_busy;
    sleeper_.wait_for(lock, stop, pause * jitter(random), [] { return false; });
  }
}

void PythonReader::report(Notices& notices) {
  const auto tell = [&](std::string_view topic, double weight, Severity severity,
                        std::string_view why) {
    if (weight == 0) return;
    const double percent = 100 * weight / tally_.all;
    notices.set(topic, percent < 2 ? Severity::detail : severity,
                fmt::format("{:.1f}% of the samples in Python show its C code and not its "
                            "functions: {}",
                            percent, why));
  };
  tell("Python unseen", tally_.unseen, Severity::note,
       "their threads were not being read at the time, as in the first moments of a process");
  tell("Python senseless", tally_.senseless, Severity::warning,
       "its interpreter has not started, or is a build whose memory makes no sense to hotline");
}

}  // namespace

std::unique_ptr<Reader> make_reader() { return std::make_unique<PythonReader>(); }

}  // namespace hotline::runtime::python
