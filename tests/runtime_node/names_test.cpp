// V8's names, and the commands that count as Node's.

#include <fmt/format.h>

#include "binary/jit/v8_names.h"
#include "node_fixture.h"
#include "runtime/node/node_command.h"

namespace hotline::test::node::names {
namespace {

std::string parsed(std::string_view name) {
  const auto function = binary::parse_v8_name(name);
  if (!function) return "none";
  return fmt::format("{}|{}|{}|{}", function->name, function->file, function->line,
                     function->column);
}

TEST(V8Names, AreTheSameInEveryTierAndVersion) {
  for (const char* kind :
       {"JS:~", "JS:^", "JS:+'", "JS:o*", "JS:*", "LazyCompile:*", "Function:"}) {
    EXPECT_EQ(parsed(fmt::format("{}open /app/a.js:12:3", kind)), "open|/app/a.js|12|3") << kind;
  }
}

TEST(V8Names, MayHaveSpacesUrlsOrNoName) {
  EXPECT_EQ(parsed("JS:*get size /my app/a.js:2:7"), "get size|/my app/a.js|2|7");
  EXPECT_EQ(parsed("JS:^f file:///my%20app/a.mjs?v=2:2:7"), "f|/my app/a.mjs|2|7");
  EXPECT_EQ(parsed("JS:~get x node:internal/url:9:1"), "get x|node:internal/url|9|1");
  EXPECT_EQ(parsed("JS:* /a.js:9:13"), "(anonymous)|/a.js|9|13");
  EXPECT_EQ(parsed("Eval:~ /a.js:1:1"), "(top level)|/a.js|1|1");
  EXPECT_EQ(parsed("LazyCompile:* /a.js:1"), "(anonymous)|/a.js|1|0");
  EXPECT_EQ(parsed("JS:~f :1:20"), "f||1|20");
}

TEST(V8Names, OfOtherCodeAreLeftAlone) {
  for (const char* name : {"Builtin:LoadIC", "RegExp:a b:1:2", "JS:wasm-function[3]-3-turbofan",
                           "JS:", "JS:f /a.js", "[ambiguous] JS:*f /a.js:1:2 or JS:*g /a.js:3:4"}) {
    EXPECT_EQ(parsed(name), "none") << name;
  }
}

TEST(NodeCommand, IsToldByItsWordsAndItsScripts) {
  const TempDir folder;
  const auto starts_node = [](const Arguments& command) {
    return runtime::node::starts_node(command, command.front());
  };
  EXPECT_TRUE(starts_node({"taskset", "1", "/opt/bin/node", "a.js"}));
  EXPECT_TRUE(starts_node({"bash", "-c", "cd web&&npx tsc"}));
  EXPECT_TRUE(starts_node({"sh", folder.write("plain", "yarn build\n")}));
  EXPECT_TRUE(starts_node({folder.write("tool", "#!/usr/bin/env -S node --no-warnings\n")}));
  EXPECT_FALSE(starts_node({folder.write("tree", "#!/usr/bin/python3\nnode = 1\n")}));
  EXPECT_FALSE(starts_node({"wc", folder / "plain"}));
  EXPECT_FALSE(starts_node({"./server", "--role=node", "a node"}));
}

}  // namespace
}  // namespace hotline::test::node::names
