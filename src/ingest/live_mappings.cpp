#include "ingest/live_mappings.h"

#include <sys/mman.h>

#include "binary/jit/jit_module.h"
#include "process/copied_code.h"
#include "records/encoder.h"

namespace hotline::ingest {
namespace {

records::MappingEvidence evidence_on(const binary::Module& module) {
  if (module.kind() == binary::ModuleKind::jit) {
    return {.process_started_ns =
                static_cast<const binary::JitModule&>(module).process()->started_ns()};
  }
  const bool lacks_build_id =
      module.kind() == binary::ModuleKind::file && module.build_id().empty();
  return {.content_id = lacks_build_id ? module.fingerprint() : BuildId()};
}

// libhugetlbfs puts its copies in files of their own, which hold nothing but the code.
bool may_be_a_copy(const binary::Module& module) {
  return module.kind() == binary::ModuleKind::jit ||
         (module.kind() == binary::ModuleKind::file && module.fingerprint().empty());
}

}  // namespace

std::span<const records::SideBand> LiveMappings::apply(const records::SideBand& record) {
  records::MmapRecord mapping = *record.as<records::MmapRecord>();
  const binary::Module& module = modules_[machine_.apply(mapping, record.time)];
  mapping.evidence = evidence_on(module);
  std::vector<records::MmapRecord> mappings;
  if ((mapping.protection & PROT_EXEC) != 0 && may_be_a_copy(module))
    mappings = originals_of(mapping);
  if (mappings.empty() && mapping.evidence == records::MappingEvidence()) return {&record, 1};
  for (const records::MmapRecord& original : mappings) machine_.apply(original);
  mappings.insert(mappings.begin(), mapping);
  encode(mappings, decoder_.decode_sample_id(record.record));
  return records_;
}

std::vector<records::MmapRecord> LiveMappings::originals_of(const records::MmapRecord& mapping) {
  const process::Process& process = *machine_.thread(mapping.pid, mapping.tid).process;
  std::vector<records::MmapRecord> originals;
  for (const process::CopiedCode& copy : process::find_copied_code(
           mapping.pid, process, mapping.start, mapping.start + mapping.size, modules_)) {
    const binary::Module& file = modules_[copy.original.module];
    originals.push_back({.pid = mapping.pid,
                         .tid = mapping.tid,
                         .start = copy.start,
                         .size = copy.size,
                         .offset = copy.original.offset,
                         .build_id = file.build_id(),
                         .protection = mapping.protection,
                         .flags = MAP_PRIVATE,
                         .path = file.path(),
                         .evidence = evidence_on(file)});
  }
  return originals;
}

void LiveMappings::encode(const std::vector<records::MmapRecord>& mappings,
                          const records::SampleId& id) {
  bytes_.clear();
  records::Encoder encoder(run_.events[decoder_.event_with_id(id.id).value_or(0)], bytes_);
  for (const records::MmapRecord& mapping : mappings) encoder.mmap(mapping, id);
  records_.clear();
  for (size_t next = 0; next < bytes_.size(); next += records_.back().record.size()) {
    records_.push_back(records::decode_side_band(records::Record(&bytes_[next]), id.time));
  }
}

}  // namespace hotline::ingest
