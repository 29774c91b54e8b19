// Kinds of recording that no shared file stands for.

#include <filesystem>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "perfdata/ordered_fields.h"
#include "perfdata/reading.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::perfdata::kinds_test {

using records::RecordType;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<u64> times_in(const Contents& contents) {
  const records::Decoder decoder(contents.run.events);
  std::vector<u64> times;
  for (const ByteBuffer& record : contents.records) {
    times.push_back(decoder.time_of(records::Record(record.data())));
  }
  return times;
}

std::string script_of(const std::string& path, const std::string& fields) {
  return test::output_of({test::hotline_program(), "script", "-i", path, "-F", fields});
}

// A seekable file with one sample, as a machine of either byte order and word size writes it.
std::string handmade_file(bool big_endian, int long_size, u32 attribute_size) {
  OrderedFields data(big_endian);
  OrderedFields comm(big_endian);
  for (int id = 0; id < 2; ++id) comm.put(77, 4);
  comm.bytes.append("db2\0\0\0\0\0", 8);
  data.put_record(PERF_RECORD_COMM, comm);
  OrderedFields sample(big_endian);
  sample.put(0x1234);
  for (int id = 0; id < 2; ++id) sample.put(77, 4);
  sample.put(5000);
  data.put_record(PERF_RECORD_SAMPLE, sample);

  OrderedFields file(big_endian);
  const u64 data_offset = 104 + attribute_size + 16;
  for (const u64 word :
       std::initializer_list<u64>{format_magic, 104, attribute_size + 16, 104, attribute_size + 16,
                                  data_offset, data.bytes.size(), 0, 0}) {
    file.put(word);
  }
  file.put(1 << 3 | 1 << 6, long_size);  // The host's name, and its architecture.
  file.bytes.resize(104);
  file.put(PERF_TYPE_SOFTWARE, 4);
  file.put(attribute_size, 4);
  for (const u64 word : {1, 0, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD, 0})
    file.put(word);
  file.put_bits({{0, 5}, {1, 1}, {1, 1}, {0, 13}, {1, 1}});  // User mode only, and no guests.
  file.bytes.resize(data_offset);
  file.bytes += data.bytes;
  const u64 features = file.bytes.size() + 32;
  for (const u64 word : {features, u64{12}, features + 12, u64{12}}) file.put(word);
  for (const char* text : {"iron\0\0\0", "s390x\0\0"}) {
    file.put(8, 4);
    file.bytes.append(text, 8);
  }
  return file.bytes;
}

TEST(Kinds, BigEndianFilesReadAsPerfReadsThem) {
  NEEDS(program("perf"));
  const test::TempDir folder;
  for (const int long_size : {8, 4}) {
    const std::string path = folder.write("big", handmade_file(true, long_size, 112));
    EXPECT_EQ(read_all(path).run.hostname, "iron");
    EXPECT_EQ(read_all(path).run.machine, "s390x");
    const std::string text = script_of(path, "comm,tid,period,event,ip");
    EXPECT_THAT(text, testing::ContainsRegex("db2 +77 +5000 task-clock:uH: +1234"));
    EXPECT_EQ(text,
              test::output_of({"perf", "script", "-i", path, "-F", "comm,tid,period,event,ip"}));
  }
}

TEST(Kinds, AttributesOfAnyAgeAreRead) {
  const test::TempDir folder;
  for (const u32 size : {64, 72, 136, 144, 256}) {
    const Contents read = read_all(folder.write("data", handmade_file(false, 8, size)));
    EXPECT_EQ(read.samples(), 1);
    EXPECT_EQ(read.run.events.at(0).attr.size, size);
    EXPECT_EQ(read.run.events.at(0).name, "task-clock:uH");
  }
}

TEST(Kinds, TheOlderMagicNumberIsReadInBothByteOrders) {
  const test::TempDir folder;
  for (const bool big_endian : {false, true}) {
    const std::string old = handmade_file(big_endian, 8, 72).replace(0, 8, "PERFFILE");
    EXPECT_EQ(script_of(folder.write("data", old), "comm,ip"),
              "             db2              1234\n");
  }
}

TEST(Kinds, UnknownRecordsAndFeaturesAreSkipped) {
  const test::TempDir folder;
  test::RecordingBuilder recording = small_recording(1);
  for (const u32 type : {40, 84, 85, 86, 32775}) {
    recording.encoder().other(RecordType{type}, 0, bytes_of("new in perf 7"),
                              recording.next_id(1, 1));
  }
  recording.add({.ip = 0x400100});
  std::string pipe = through_pipe([&](const std::string& path) { recording.write(path); });
  pipe.insert(pipe_header_size, stored_record(80, stored(u64{33}) + "whatever"));
  const std::string path = folder.write("data", pipe);
  EXPECT_EQ(read_all(path).notices, "");
  EXPECT_EQ(script_of(path, "ip"), "           400000\n           400100\n");
  EXPECT_THAT(test::run_hotline({"report", "--stats", "-i", path}).out,
              testing::ContainsRegex("TYPE_32775 events: +1 "));
}

TEST(Kinds, ADeferredCallChainIsJoinedToItsSample) {
  const test::TempDir folder;
  test::RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN);
  recording.map(100, 0x400000, 0x1000, "/opt/app");
  const std::vector<u64> chain{PERF_CONTEXT_KERNEL, 0xffffffff81000010,
                               records::deferred_context_marker, 99};
  records::SampleRecord sample;
  sample.pid = sample.tid = 100;
  sample.mode = records::CpuMode::kernel;
  sample.ip = ProcessAddress(chain[1]);
  sample.callchain = PackedArray<u64>(std::span(chain));
  recording.add_record(sample);
  const std::string user_part = stored(std::array<u64, 4>{99, 2, 0x400010, 0x400020});
  recording.encoder().other(RecordType::callchain_deferred, 0, bytes_of(user_part),
                            recording.next_id(100, 100));
  EXPECT_THAT(split(script_of(recording.write(folder / "data"), "ip"), '\n'),
              ElementsAre("ffffffff81000010", "10", "20"));
}

TEST(Kinds, GuestSamplesAreShown) {
  const test::TempDir folder;
  test::RecordingBuilder recording = small_recording(0);
  for (const auto mode : {records::CpuMode::guest_kernel, records::CpuMode::guest_user}) {
    records::SampleRecord sample;
    sample.pid = sample.tid = 100;
    sample.mode = mode;
    sample.ip = ProcessAddress(0x400010);  // The host has /opt/app there, but this is not the host.
    recording.add_record(sample);
  }
  const std::string path = recording.write(folder / "data");
  const std::string text = script_of(path, "misc,ip,dso");
  EXPECT_THAT(split(text, '\n'), ElementsAre(testing::StartsWith("G "), testing::StartsWith("g ")));
  EXPECT_THAT(text, testing::Not(HasSubstr("/opt/app")));
  const std::string report = test::run_hotline({"report", "-i", path}).out;
  EXPECT_THAT(report, testing::ContainsRegex("50.00%.*\\[g\\]"));
  EXPECT_THAT(report, testing::ContainsRegex("50.00%.*\\[u\\]"));
}

TEST(Kinds, TheFilesOfAFolderAreMergedByTime) {
  const test::TempDir folder;
  // Each file is several chunks long, and one is busier than the others.
  const Contents whole = read_all(small_recording(40'000).write(folder / "whole"));
  std::array<std::string, 3> parts;
  for (size_t index = 0; index < whole.records.size(); ++index) {
    parts[std::min<size_t>(index % 5, 2)] += text_of(whole.records[index]);
  }
  Writer(folder / "data", whole.run).finish();
  for (size_t part = 0; part < parts.size(); ++part) {
    folder.write("data." + std::to_string(part), parts[part]);
  }
  const Contents merged = read_all(folder.path());
  EXPECT_EQ(merged.notices, "");
  EXPECT_TRUE(times_in(merged) == times_in(whole));
}

TEST(Kinds, ALargeFileIsReadAheadAndCanBeReadAgain) {
  const test::TempDir folder;
  Notices notices;
  Reader reader(small_recording(40'000).write(folder / "data"), notices);
  ASSERT_FALSE(reader.next_batch()->empty());
  for (int pass = 0; pass < 2; ++pass) {
    reader.rewind();
    size_t records = 0;
    while (const auto batch = reader.next_batch()) records += batch->size();
    EXPECT_EQ(records, 40'002);
    EXPECT_GT(reader.progress().bytes, 0.99 * reader.progress().total_bytes.value());
  }
}

TEST(Kinds, EitherFormatComesThroughStandardInput) {
  const test::TempDir folder;
  small_recording(3).write(folder / "file");
  folder.write("pipe",
               through_pipe([](const std::string& path) { small_recording(3).write(path); }));
  const std::string expected = script_of(folder / "file", "comm,event,ip");
  for (const std::string command : {"cat file | $0 script", "cat pipe | $0 script -i -",
                                    "$0 script -i - < file", "$0 script -i <(cat pipe)"}) {
    EXPECT_EQ(
        test::output_of({"bash", "-c", command + " -F comm,event,ip", test::hotline_program()},
                        {.folder = folder.path()}),
        expected)
        << command;
  }
}

}  // namespace hotline::perfdata::kinds_test
