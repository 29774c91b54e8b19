#include <atomic>
#include <cstdlib>
#include <new>

#include "perfdata/reader.h"
#include "profile/profile.h"
#include "support/frames_fixture.h"
#include "support/requirements.h"

namespace hotline::test::allocation_test {

std::atomic<size_t> allocations = 0;

class Allocation : public FramesFixture {
 protected:
  void SetUp() override {
    NEEDS(no_sanitizer());
    NEEDS(program("clang-19"));
  }

  // Of ingesting and counting the recording's samples for the second time.
  size_t allocations_once_warm(RecordingBuilder& recording) {
    Notices notices;
    perfdata::Reader reader(recording.write(folder_ / "perf.data"), notices);
    const auto run = std::make_shared<records::RunDescription>(reader.description());
    const auto modules = std::make_shared<binary::ModuleTable>(
        binary::SymbolOptions{}, binary::SampledMachine{.architecture = run->architecture()},
        notices);
    run->live = true;  // So that nothing is loaded in the background.
    profile::Profile profile(run, modules);
    ingest::Ingest ingest(*run, *modules, notices, {&profile});

    std::vector<ByteBuffer> copies;
    while (const auto batch = reader.next_batch()) {
      ingest.consume(*batch);
      for (const records::Record record : *batch) {
        if (record.type() == records::RecordType::sample)
          copies.emplace_back(record.bytes().begin(), record.bytes().end());
      }
    }
    std::vector<records::Record> samples;
    for (const ByteBuffer& copy : copies) samples.emplace_back(copy.data());
    EXPECT_GT(allocations, 0);

    const size_t before = allocations;
    ingest.consume(samples);
    const size_t made = allocations - before;
    EXPECT_EQ(profile.snapshot().total.samples, 2 * samples.size());
    return made;
  }
};

TEST_F(Allocation, NoneForFlatSamplesOrChains) {
  for (const u64 fields : {u64{0}, u64{PERF_SAMPLE_CALLCHAIN}}) {
    RecordingBuilder recording;
    recording.add_event("cpu-clock", fields);
    program_ = recording.map_binary(100, frames_program("x86_64"));
    for (i32 index = 0; index < 1000; ++index) {
      recording.add(
          {.tid = 100 + index % 7, .ip = at("plain") + index % 50, .callers = {at("_start.back")}});
    }
    EXPECT_EQ(allocations_once_warm(recording), 0);
  }
}

TEST_F(Allocation, NoneForUnwinding) {
  load("x86_64", frames_program("x86_64"));
  // One thread unwinds a batch of this size. Sharing a larger one allocates for the batch.
  for (int index = 0; index < 250; ++index) {
    add_stack_copy(empty_, {at("leaf"), {at("plain.back"), junk, junk, at("_start.back")}});
    add_stack_copy(empty_, {at("realigned"), {junk, slot(4), junk, at("_start.back")}});
  }
  EXPECT_EQ(allocations_once_warm(empty_), 0);
}

}  // namespace hotline::test::allocation_test

// Sanitizers bring their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(std::size_t size) {
  ++hotline::test::allocation_test::allocations;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif
