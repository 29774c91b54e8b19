#pragma once

#include "records/sample_record.h"
#include "records/side_band.h"

namespace hotline::records {

// Appends records to a buffer, laid out as the kernel would for one event. A record that would
// pass Record::max_size throws Error.
class Encoder {
 public:
  Encoder(const Event& event, ByteBuffer& output) : attr_(event.attr), output_(output) {}

  void sample(const SampleRecord& sample);
  // MMAP2, except for a part of the kernel with no build id, where perf expects MMAP.
  void mmap(const MmapRecord& mapping, const SampleId& id = {});
  void comm(const CommRecord& comm, const SampleId& id = {});
  void fork(const TaskRecord& task, const SampleId& id = {});
  void exit(const TaskRecord& task, const SampleId& id = {});
  void ksymbol(const KsymbolRecord& symbol, const SampleId& id = {});
  void lost(const LostRecord& loss, const SampleId& id = {});

  // Any other record. The body is padded to whole words, and a kernel record gets `id` after it.
  void other(RecordType type, u16 misc, Bytes body, const SampleId& id = {});

 private:
  bool has(u64 sample_field) const { return (attr_.sample_type & sample_field) != 0; }

  template <typename... Fields>
  void put(const Fields&... fields) {
    (append(output_, fields), ...);
  }
  template <typename... Fields>
  void put_if(u64 sample_field, const Fields&... fields) {
    if (has(sample_field)) put(fields...);
  }
  template <typename Size>
  void put_sized(Bytes bytes);

  void begin();
  void put_text(std::string_view text);
  void put_variable_fields(const SampleRecord& sample);
  void put_registers(const Registers& registers);
  void put_task(RecordType type, const TaskRecord& task, const SampleId& id);
  void pad();
  void end(RecordType type, u16 misc, const SampleId& id);

  const perf_event_attr& attr_;
  ByteBuffer& output_;
  size_t start_ = 0;
};

}  // namespace hotline::records
