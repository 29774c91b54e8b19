#include "base/byte_cursor.h"

#include <gtest/gtest.h>

#include "base/build_id.h"
#include "base/error.h"

namespace hotline::byte_cursor_test {

using namespace std::string_view_literals;

TEST(ByteCursor, ReadsAtAnyAlignment) {
  ByteCursor cursor(bytes_of("\x01\x02\x03\x04\x05name\0"sv));
  EXPECT_EQ(cursor.read<u8>(), 1);
  EXPECT_EQ(cursor.read<u32>(), 0x05040302U);
  EXPECT_EQ(cursor.read_c_string(), "name");
  EXPECT_TRUE(cursor.at_end());
}

TEST(ByteCursor, RefusesToPassTheEnd) {
  ByteCursor cursor(bytes_of("1234567"));
  EXPECT_THROW(cursor.read<u64>(), Malformed);
  EXPECT_THROW(cursor.read_c_string(), Malformed);
  EXPECT_THROW(cursor.seek(8), Malformed);
  EXPECT_THROW(cursor.skip(~u64{0}), Malformed);
}

TEST(ByteCursor, RefusesAnArrayWhoseSizeOverflows) {
  ByteCursor cursor(bytes_of("12345678"));
  EXPECT_THROW(cursor.read_array<u64>((u64{1} << 61) + 1), Malformed);
}

TEST(ByteCursor, ReadsVariableLengthNumbers) {
  ByteCursor cursor(bytes_of("\xe5\x8e\x26\xc0\xbb\x78\x3f"));
  EXPECT_EQ(cursor.read_uleb128(), 624485U);
  EXPECT_EQ(cursor.read_sleb128(), -123456);
  EXPECT_EQ(cursor.read_sleb128(), 63);
  const ByteBuffer endless(20, 0x80);
  EXPECT_THROW(ByteCursor(endless).read_uleb128(), Malformed);
}

TEST(BuildId, IsFoundAmongOtherNotes) {
  const auto notes =
      "\4\0\0\0\1\0\0\0\3\0\0\0Xen\0\7\0\0\0"
      "\4\0\0\0\3\0\0\0\3\0\0\0GNU\0\xab\xcd\x01\0"sv;
  EXPECT_EQ(BuildId::from_notes(bytes_of(notes)).hex(), "abcd01");
  EXPECT_TRUE(BuildId::from_notes(bytes_of(notes.substr(0, 38))).empty());
}

TEST(BuildId, EqualsItsPaddedForm) {
  EXPECT_EQ(BuildId(bytes_of("abc")), BuildId(bytes_of("abc\0\0"sv)));
  EXPECT_NE(BuildId(bytes_of("abc")), BuildId(bytes_of("abd")));
}

}  // namespace hotline::byte_cursor_test
