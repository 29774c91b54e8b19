#include "session/archiving.h"

#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/attribution/attribution.h"
#include "archive/format.h"
#include "base/units.h"
#include "binary/archived_files.h"
#include "profile/profile.h"
#include "session/messages.h"

namespace hotline::session {
namespace {

// The modules with sampled code, and those whose variables may name sampled data or a lock.
class NeededModules final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override {
    for (const profile::SampledFrame& caller : sample.stack) ids_.insert(caller.frame.module);
    add_holder_of(sample.fields.data_address, *sample.thread.process);
    if (const i64 lock = sample.labels[profile::Label::lock].number; lock > 0) {
      add_holder_of(ProcessAddress(lock), *sample.thread.process);
    }
  }

  std::set<binary::ModuleId> in_order() const { return {ids_.begin(), ids_.end()}; }

 private:
  // A file's zeroed variables lie in anonymous memory after its last mapping.
  void add_holder_of(ProcessAddress address, const process::Process& process) {
    const process::Mapping* file = process.files.last_starting_by(address);
    if (file != nullptr) ids_.insert(file->first_byte.module);
  }

  FlatSet<binary::ModuleId> ids_;
};

void archive_recording(const Input& input, archive::Writer& archive) {
  for (size_t number = 0; const perfdata::InputFile& file : input.files()) {
    archive.add(archive::recording_part(number++), file.modified().count(),
                [&](const auto& output) {
                  ByteBuffer block(1 << 20);
                  u64 offset = 0;
                  while (true) {
                    const size_t size = file.read_some(offset, block);
                    if (size == 0) break;
                    output(Bytes(block).first(size));
                    offset += size;
                  }
                });
  }
}

void report_left_out(std::string_view kind, const std::set<std::string>& names,
                     std::string_view remedy, Severity severity, Notices& notices) {
  constexpr size_t most_shown = 5;
  if (names.empty()) return;
  const auto shown_end =
      std::next(names.begin(), static_cast<long>(std::min(most_shown, names.size())));
  notices.add(severity,
              fmt::format("the archive lacks {}, not found here: {}{}; {}",
                          counted(names.size(), kind), fmt::join(names.begin(), shown_end, ", "),
                          names.size() > most_shown ? " and others" : "", remedy));
}

u64 archive_modules(const Input& input, const std::set<binary::ModuleId>& ids,
                    archive::Writer& archive) {
  using enum binary::ModuleKind;
  // A file with no fingerprint is found by its path, which must not lead to another build.
  std::map<std::string, size_t> builds_at;
  for (const binary::ModuleId id : ids) {
    const binary::Module& module = (*input.modules())[id];
    if (module.kind() == file) ++builds_at[module.path()];
  }
  std::set<std::string> added;
  std::set<std::string> missing;
  for (const binary::ModuleId id : ids) {
    const binary::Module& module = (*input.modules())[id];
    const bool is_ambiguous =
        module.kind() == file && module.fingerprint().empty() && builds_at[module.path()] > 1;
    if (!is_ambiguous && binary::add_to_archive(module, archive)) {
      added.insert(module.path());
    } else if (module.kind() == file || module.kind() == kernel || module.kind() == vdso) {
      missing.insert(module.name());
    }
  }
  report_left_out("object", missing, "archive on the sampled machine, as the user who recorded",
                  Severity::warning, input.notices());
  return added.size();
}

u64 archive_sources(const profile::SharedSnapshot& sampled, const analysis::SourcePaths& paths,
                    archive::Writer& archive, Notices& notices) {
  // The cause of a timer sample may be on a line of another file.
  const profile::SharedSnapshot charged =
      analysis::Attributor().attribute(sampled, false, {.lines = true});
  std::map<std::string_view, analysis::SourceStamp> files;
  FlatSet<profile::Frame> seen;
  for (const auto* stacks : {&sampled->all_stacks(), &charged->stacks}) {
    for (const profile::StackNode& node : *stacks) {
      if (!seen.insert(node.frame).second) continue;
      const binary::Module& module = sampled->module_of(node.frame);
      const std::optional<ElfAddress> address = module.address_of(node.frame.code_offset());
      if (!address) continue;
      for (const binary::SourceFrame& level : module.source_at(*address)) {
        if (level.file.empty() || files.contains(level.file)) continue;
        files.emplace(level.file, analysis::stamp_of_source(module, level));
      }
    }
  }
  std::set<std::string> missing;
  u64 added = 0;
  for (const auto& [path, stamp] : files) {
    const analysis::SourceFile source(path, paths, stamp);
    if (!source.found()) {
      missing.emplace(path);
      continue;
    }
    if (!source.problem().empty()) notices.add(Severity::warning, source.problem());
    added += archive.add(fmt::format("{}{}", archive::section::sources, path), source.modified_ns(),
                         [&](const auto& output) { output(bytes_of(source.content())); });
  }
  report_left_out("source file", missing, "if they have moved, use --source-map OLD=NEW",
                  Severity::note, notices);
  return added;
}

}  // namespace

ArchiveContents write_archive(Input& input, const std::optional<analysis::SourcePaths>& sources,
                              archive::Writer& archive) {
  if (!input.can_run_again()) {
    throw Error("a recording in a pipe cannot be archived", "save it to a file first");
  }
  NeededModules modules;
  profile::Profile profile(input.description(), input.modules());
  std::vector<profile::SampleSink*> sinks{&modules};
  if (sources) sinks.push_back(&profile);
  input.run(sinks, {.report_truncation = false});

  const Progress progress("packing");
  archive_recording(input, archive);
  ArchiveContents contents{archive_modules(input, modules.in_order(), archive)};
  if (sources) {
    contents.sources =
        archive_sources(std::make_shared<const profile::Snapshot>(profile.snapshot()), *sources,
                        archive, input.notices());
  }
  archive.finish();
  return contents;
}

}  // namespace hotline::session
