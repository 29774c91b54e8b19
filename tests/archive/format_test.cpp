#include <gmock/gmock.h>

#include "archive/reader.h"
#include "archive/writer.h"
#include "base/error.h"
#include "support/paths.h"

namespace hotline::archive::format_test {

using Members = std::vector<std::pair<std::string, std::string>>;

std::string packed(const Members& members) {
  std::string bytes;
  Writer writer([&](Bytes more) { bytes += text_of(more); });
  for (const auto& member : members) {
    writer.add(member.first, 7'000'000'009,
               [&](const auto& output) { output(bytes_of(member.second)); });
  }
  writer.finish();
  return bytes;
}

Reader reader_of(const std::string& bytes) {
  const test::TempDir folder;
  return {std::move(*open_regular_file(folder.write("archive", bytes))), bytes.size(), "archive"};
}

TEST(ArchiveFormat, MembersComeBackWhateverTheirNamesAndContent) {
  std::string zeros;
  zeros.resize(30'000'000);
  const Members members{{"file:/../../escape", "text"}, {"empty", ""}, {"zeros", zeros}};
  const Reader reader = reader_of(packed(members));
  for (const auto& [name, content] : members)
    EXPECT_TRUE(*read_file(*reader.open(name)) == content) << name;
  EXPECT_FALSE(reader.open("absent"));
}

TEST(ArchiveFormat, NoCutOrChangedByteGivesOtherContent) {
  const std::string whole = packed({{"one", "the first member"}, {"two", "the second"}});
  for (size_t place = 0; place < whole.size(); ++place) {
    EXPECT_THROW(reader_of(whole.substr(0, place)), Malformed) << place;
    std::string changed = whole;
    changed[place] ^= 0x41;
    try {
      const Lookup<Descriptor> member = reader_of(changed).open("one");
      EXPECT_TRUE(!member || *read_file(*member) == "the first member") << place;
    } catch (const Malformed& refusal) {
      EXPECT_GT(place, magic.size() + 30) << refusal.what();
    }
  }
}

TEST(ArchiveFormat, AMemberCannotUnpackToMoreThanItClaimsOrTheLimit) {
  const std::string whole = packed({{"big", std::string(5'000'000, 'a')}});
  const auto claiming = [&](u64 size) {
    std::string bytes = whole;
    std::memcpy(&bytes[bytes.rfind("big") - sizeof(IndexEntry) + offsetof(IndexEntry, size)], &size,
                sizeof size);
    return bytes;
  };
  EXPECT_TRUE(reader_of(claiming(5'000'000)).open("big"));
  EXPECT_FALSE(reader_of(claiming(100)).open("big"));
  EXPECT_THROW(reader_of(claiming(u64{1} << 40)), Malformed);
}

}  // namespace hotline::archive::format_test
