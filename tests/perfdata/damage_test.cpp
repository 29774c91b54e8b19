#include <filesystem>
#include <random>

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "perfdata/compression.h"
#include "perfdata/header_text.h"
#include "perfdata/reading.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::perfdata::damage_test {

using testing::HasSubstr;

class Damage : public testing::Test {
 protected:
  std::string file_bytes(int samples, WriterOptions options = {}) {
    return bytes_in(small_recording(samples).write(folder_ / "whole", options));
  }

  static std::string pipe_bytes(int samples, WriterOptions options = {}) {
    return through_pipe([&](const auto& path) { small_recording(samples).write(path, options); });
  }

  std::string saved(std::string_view bytes) { return folder_.write("damaged", bytes); }

  std::string with_word(std::string bytes, size_t offset, u64 value) {
    return saved(bytes.replace(offset, sizeof value, stored(value)));
  }

  // Returns what each cut gave, or nothing where it was refused.
  std::vector<std::optional<Contents>> cut_at_every_byte(const std::string& bytes) {
    const std::string path = saved(bytes);
    const Contents whole = read_all(path);
    std::vector<std::optional<Contents>> cuts(bytes.size());
    for (size_t size = bytes.size(); size-- > 0;) {
      std::filesystem::resize_file(path, size);
      try {
        cuts[size] = read_all(path);
        const auto& records = cuts[size]->records;
        EXPECT_TRUE(std::equal(records.begin(), records.end(), whole.records.begin())) << size;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::ContainsRegex("cut short|empty|ends before")) << size;
      }
    }
    return cuts;
  }

  // Each record is given from the cut at which it is whole, and not before.
  void expect_whole_records(const std::string& bytes, bool always_noticed) {
    std::vector<size_t> ends;
    for (const ByteBuffer& record : read_all(saved(bytes)).records) {
      ends.push_back(bytes.find(text_of(record)) + record.size());
    }
    const auto cuts = cut_at_every_byte(bytes);
    for (size_t size = 0; size < cuts.size(); ++size) {
      const size_t whole = std::ranges::upper_bound(ends, size) - ends.begin();
      ASSERT_EQ(cuts[size] ? cuts[size]->records.size() : 0, whole) << size;
      if (whole == 0) continue;
      ASSERT_EQ(cuts[size]->run.events[0].name, "cycles:my-name") << size;
      if (always_noticed || size != ends[whole - 1]) {
        ASSERT_THAT(cuts[size]->notices, HasSubstr("cut short")) << size;
      }
    }
  }

  test::TempDir folder_;
};

TEST_F(Damage, AFileCutAtAnyByteGivesItsWholeRecordsAndANotice) {
  expect_whole_records(file_bytes(10), true);
}

TEST_F(Damage, APipeCutAtAnyByteGivesItsWholeRecords) {
  expect_whole_records(pipe_bytes(10), false);
}

TEST_F(Damage, ACompressedFileCutAtAnyByteGivesWholeRecordsAndANotice) {
  const auto cuts = cut_at_every_byte(file_bytes(10, {.compression_level = 1}));
  EXPECT_EQ(cuts.back()->samples(), 10);
  for (const std::optional<Contents>& cut : cuts) {
    if (cut) {
      ASSERT_THAT(cut->notices, HasSubstr("cut short"));
    }
  }
}

TEST_F(Damage, AFileThatShrinksWhileItIsReadEndsWithANotice) {
  constexpr int samples = 16'000;  // Several chunks, but too few to be read ahead.
  Notices notices;
  Reader reader(saved(file_bytes(samples)), notices, {.sorted = false});
  size_t records = reader.next_batch()->size();
  std::filesystem::resize_file(folder_ / "damaged", 100);
  while (const auto batch = reader.next_batch()) records += batch->size();
  EXPECT_LT(records, samples);
  EXPECT_THAT(notices.list().at(0).text, HasSubstr("cut short"));
}

TEST_F(Damage, RandomBytesNeverCrashTheReader) {
  std::mt19937 random(1);
  int opened = 0;
  for (const std::string& whole :
       {file_bytes(5), pipe_bytes(5), file_bytes(5, {.compression_level = 1})}) {
    for (int trial = 0; trial < 150; ++trial) {
      std::string bytes = whole;
      for (int change = 0; change < 4; ++change) bytes[random() % bytes.size()] = random();
      try {
        Notices notices;
        Reader reader(saved(bytes), notices);
        EXPECT_THAT(header_text(reader.header(), reader.description()), testing::EndsWith("#\n"));
        while (reader.next_batch()) continue;
        ++opened;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("damaged"));  // The file's name.
      }
    }
  }
  EXPECT_GT(opened, 200);
}

TEST_F(Damage, SizesPastALimitAreRefusedByName) {
  const std::string whole = file_bytes(1);
  const auto header = load<StoredHeader>(bytes_of(whole).data());
  const size_t attributes_size = offsetof(StoredHeader, attributes) + sizeof(u64);
  EXPECT_THAT(refusal_of(with_word(whole, attributes_size, u64{1} << 40)),
              HasSubstr("events, and the limit is 16384"));
  EXPECT_THAT(refusal_of(with_word(whole, offsetof(StoredHeader, attribute_size), 1 << 20)),
              HasSubstr("the limit is 4096"));
  EXPECT_THAT(refusal_of(with_word(whole, header.attributes.end() - sizeof(u64), u64{1} << 50)),
              HasSubstr("event ids, and the limit is"));

  const std::string sparse = with_word(whole, header.data.end() + sizeof(u64), 1 << 30);
  std::filesystem::resize_file(sparse, u64{2} << 30);
  EXPECT_THAT(refusal_of(sparse), HasSubstr("bytes of description, and the limit is"));

  const std::string tracing = pipe_bytes(1) + stored_record(66, stored(u64{1} << 31));
  EXPECT_THAT(read_all(saved(tracing)).notices, HasSubstr("tracing data is over the limit"));
}

TEST_F(Damage, ADecompressionBombIsStopped) {
  // A zstd frame of run-length blocks, in which each 4 bytes stand for 128 KiB.
  std::string frame("\x28\xb5\x2f\xfd\x00\x58", 6);
  for (int block = 0; block < 16'000; ++block) frame.append("\x02\x00\x10\x3e", 4);
  Decompressor decompressor;
  decompressor.feed(bytes_of(frame));
  ByteBuffer output(1 << 20);
  u64 size = 0;
  const auto expand_all = [&] {
    while (const size_t more = decompressor.read(output)) size += more;
  };
  EXPECT_THAT(expand_all, testing::ThrowsMessage<Malformed>(HasSubstr("over the limit")));
  EXPECT_LE(size, limits::free_expansion_bytes + frame.size() * limits::expansion);
}

TEST_F(Damage, WhatIsNoRecordingIsCalledWhatItIs) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {folder_.write("empty", ""), "is empty"},
      {folder_.path(), "is a folder"},
      {folder_.write("text", "# Overhead  Command\r\n  50% python\r\n"), "is text"},
      {folder_.write("gzip", "\x1f\x8b\x08 and so on, for a while"), "gzip"},
      {test::hotline_program(), "is an ELF file"},
      {folder_.write("noise", std::string(100, '\1')), "binary data"},

      {folder_ / "missing", "No such file"},
      {"/dev/zero", "/dev/zero"}};
  for (const auto& [path, message] : cases) {
    for (const char* command : {"report", "script"}) {
      const test::Outcome outcome = test::run_hotline({command, "-f", "-i", path});
      EXPECT_EQ(outcome.status, 1) << outcome;
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(outcome.err, HasSubstr(message));
    }
  }
}

TEST_F(Damage, AnotherUsersFileNeedsForce) {
  NEEDS(root());
  const std::string path = saved(file_bytes(1));
  ASSERT_EQ(chown(path.c_str(), 1234, 1234), 0);
  EXPECT_THAT(test::run_hotline({"script", "-i", path}).err, HasSubstr("use -f"));
  EXPECT_THAT(test::run_hotline({"script", "-f", "-i", path}).out, HasSubstr("worker"));
}

}  // namespace hotline::perfdata::damage_test
