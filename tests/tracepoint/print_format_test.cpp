#include "text/tracepoint/print_format.h"

#include <gmock/gmock.h>

namespace hotline::text::tracepoint {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view fields_of_example = R"(name: example
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;

	field:short error;	offset:2;	size:2;	signed:1;
	field:char comm[4];	offset:4;	size:4;	signed:1;
	field:unsigned long state;	offset:8;	size:8;	signed:0;
	field:__data_loc char[] path;	offset:16;	size:4;	signed:0;
	field:__rel_loc u16[] list;	offset:20;	size:4;	signed:0;
	field:__u8 address[4];	offset:24;	size:4;	signed:0;

print fmt: )";

constexpr std::string_view payload_of_example =
    "\0\0\xfe\xff"
    "bash"
    "\x0b\0\0\0\0\0\0\0"
    "\x20\0\3\0"
    "\4\0\4\0"
    "\x7f\0\0\1"
    "\1\0\2\0"
    "/a\0"sv;

std::string printed(const std::string& arguments, std::string_view payload = payload_of_example,
                    bool big_endian = false) {
  const std::string text = std::string(fields_of_example) + arguments;
  const KernelNames names{
      [](u64 address) { return KernelNames::Function{address == 11 ? "poll" : "", 4}; },
      {{11, "eleven"}}};
  return PrintFormat(text, 8).print({bytes_of(payload), big_endian}, names);
}

TEST(PrintFormat, PrintsAsTheKernelsPrintfWould) {
  EXPECT_EQ(
      printed(
          R"("%d %hu %#06lx|%-4d|%*d %c 5%%", REC->error, REC->error, REC->state, 7, 3, 1, 'x')"),
      "-2 65534 0x000b|7   |  1 x 5%");
  EXPECT_EQ(printed(R"("%s " "%4s %.2s %s", REC->comm, __get_str(path), REC->comm, REC->state)"),
            "bash   /a ba eleven");
  EXPECT_EQ(printed(R"("%ps %pS %ps %p", (void *)REC->state, REC->state, 12, 0)"),
            "poll poll+0x4 0xc (nil)");
  EXPECT_EQ(printed(R"("%pI4 %pi4 %*phD", REC->address, REC->address, 2, REC->address)"),
            "127.0.0.1 127.000.000.001 7f-00");
  EXPECT_EQ(printed(R"("%x", REC->error)", "\0\0\1\2"sv, true), "102");
}

TEST(PrintFormat, FollowsCsPrecedenceAndSigns) {
  EXPECT_EQ(printed(R"("%d %d %d", 1 + 2 * 3 << 1 | 1, 10 - 3 - 2, (u8)0x1ff / sizeof(int))"),
            "15 5 63");
  EXPECT_EQ(
      printed(R"("%s %s", REC->error < 0 ? "failed" : "ok", ~REC->state > 1 ? "big" : "small")"),
      "failed big");
  EXPECT_EQ(printed(R"("%d", ((u16 *)__get_rel_dynamic_array(list))[1])"), "2");
}

TEST(PrintFormat, HasTheKernelsHelpers) {
  const auto as_text = [](const std::string& call) { return printed("\"%s\", " + call); };
  EXPECT_EQ(
      as_text(R"(__print_flags(REC->state, "|", {1, "S"}, {1 << 1, "D"}, {4, "T"}, {NAME, "N"}))"),
      "S|D|0x8");
  EXPECT_EQ(as_text(R"(__print_flags(0, "|", {1, "S"}, {0, "none"}))"), "none");
  EXPECT_EQ(as_text(R"(__print_symbolic(REC->error, {-1, "EPERM"}, {-2, "ENOENT"}))"), "ENOENT");
  EXPECT_EQ(as_text(R"(__print_symbolic(5, {0, ((void *)0)}))"), "0x5");
  EXPECT_EQ(as_text("__print_hex(REC->address, 2)"), "7f 00");
  EXPECT_EQ(as_text("__print_array(__get_rel_dynamic_array(list), 2, 2)"), "1 2");
  EXPECT_EQ(as_text("__get_rel_bitmask(list)"), "00020001");
}

TEST(PrintFormat, DoesNotGuessWhatOnlyTheKernelKnows) {
  EXPECT_EQ(printed(R"("age=%lu state=%lu", jiffies - REC->state, REC->state)"), "age=? state=11");
  EXPECT_EQ(printed(R"("%u", jiffies_to_msecs(REC->state))"),
            "[FAILED TO PARSE] error=-2 comm=bash state=0xb path=/a list=ARRAY[01, 00, 02, 00] "
            "address=ARRAY[7f, 00, 00, 01]");
}

TEST(PrintFormat, StaysWithinThePayload) {
  EXPECT_EQ(printed(R"("%d %d %d", 1 / (REC->state - 11), 1 % 0, (1 << 63) / -1 + (1 << 64))"),
            "0 0 0");
  EXPECT_EQ(printed(R"("%d %s", REC->comm[1 << 30], __print_hex(REC->address, 1 << 30))"),
            "0 7f 00 00 01");
  EXPECT_EQ(printed(R"("%lu [%s] [%s]", REC->state, REC->comm, __get_str(path))", "\0\0\0\0ba"sv),
            "0 [ba] []");
  EXPECT_THAT(printed(R"("%n%s", REC->state)"), testing::StartsWith("[FAILED"));
}

TEST(PrintFormat, IsBoundedInDepthAndInOutput) {
  EXPECT_EQ(printed(R"("%*d", 2000000000, 1)").size(), 1024);
  std::string wide = "\"";
  std::string sum = "\"%d\", 1";
  for (int copy = 0; copy < 2000; ++copy) wide += "%1000d", sum += "+1";
  wide += '"';
  for (int copy = 0; copy < 2000; ++copy) wide += ",1";
  EXPECT_EQ(printed(wide).size(), longest_text);
  for (const std::string& deep :
       {sum, "\"%d\", " + std::string(60'000, '('), "\"%d\", " + std::string(60'000, '-')}) {
    EXPECT_THAT(printed(deep), testing::StartsWith("[FAILED"));
  }
}

}  // namespace
}  // namespace hotline::text::tracepoint
