#include "c2c/field_generator.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>

namespace hotline::test::c2c {
namespace {

// The functions get i = 1, j = 2 and n = 3, and every array has room for the indexes made of those.
constexpr int least_length = 4;

struct GeneratedMember {
  std::string name;
  std::string type;
  int structure = -1;  // Its number, if the type is one of the generated ones.
  std::vector<int> lengths;
  std::string inner;  // The member of a union that is used.
};

struct GeneratedStructure {
  std::string name;
  int base = -1;
  std::vector<GeneratedMember> members;
  bool is_flexible = false;
  bool is_nested = false;  // It holds another.
};

// How a function gets at an object: its parameter, the object, and how main() makes one.
struct Route {
  const char* parameter;
  const char* object;
  const char* maker;
  const char* argument;
  bool is_array = false;
};

const std::vector<Route> routes{
    {"{0}* p", "(*p)", "new {0}()", "made"},
    {"{0}& r", "r", "new {0}()", "*made"},
    {"int", "(*global{1})", "global{1} = new {0}()", "made != nullptr"},
    {"Holder<{0}>* h", "(*h->item)", "Holder<{0}>{{7, new {0}()}}", "&made"},
    {"std::unique_ptr<{0}>& u", "(*u)", "std::make_unique<{0}>()", "made"},
    {"const std::shared_ptr<{0}>& s", "(*s)", "std::shared_ptr<{0}>(new {0}())", "made"},
    {"{0}* p", "p[{2}]", "new {0}[9]()", "made", true},
    {"std::vector<{0}>& v", "v[{2}]", "std::vector<{0}>(9)", "made", true},
    {"Holder<{0}>& h", "h.item[{2}]", "Holder<{0}>{{7, new {0}[9]()}}", "made", true},
};

class FieldGenerator {
 public:
  explicit FieldGenerator(unsigned seed) : random_(seed) {}

  FieldProgram generate(int case_count) {
    program_.source =
        "#include <array>\n#include <atomic>\n#include <memory>\n#include <vector>\n"
        "#include \"field_probe.h\"\n"
        "template <typename T> struct Holder { long id; T* item; };\n"
        "union Cell { long whole; double real; int halves[2]; };\n"
        "volatile long sink;\nvoid (*volatile outside)() = [] {};\n";
    for (int count = 0; count < 12; ++count) add_structure();
    std::string calls;
    for (int number = 0; number < case_count; ++number) calls += add_case(number);
    program_.source += "int main() {\nprobe::start();\n" + calls + "}\n";
    return program_;
  }

 private:
  int below(size_t count) { return static_cast<int>(random_() % count); }
  template <typename Item>
  Item any_of(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  // An earlier structure that is small enough to be put in another, or -1.
  int any_part() {
    const int number = structures_.empty() ? -1 : below(structures_.size());
    return number < 0 || structures_[number].is_flexible || structures_[number].is_nested ? -1
                                                                                          : number;
  }

  GeneratedMember any_member() {
    GeneratedMember member{fmt::format("m{}", ++member_count_),
                           any_of<std::string>({"char", "short", "int", "long", "long", "double",
                                                "std::atomic<long>", "Cell"})};
    if (member.type == "Cell")
      member.inner = any_of<std::string>({".whole", ".real", ".halves[1]"});
    if (const int part = any_part(); part >= 0 && below(4) == 0) {
      member = {member.name, structures_[part].name, part};
    }
    for (int count = any_of<int>({0, 0, 0, 1, 1, 1, 2}); count > 0; --count) {
      member.lengths.push_back(least_length + below(5));
    }
    return member;
  }

  void add_structure() {
    GeneratedStructure made{fmt::format("S{}", structures_.size()),
                            below(3) == 0 ? any_part() : -1};
    std::string body;
    for (int count = 2 + below(5); count > 0; --count) {
      const GeneratedMember& member = made.members.emplace_back(any_member());
      made.is_nested = made.is_nested || member.structure >= 0;
      if (member.lengths.size() == 1 && below(4) == 0) {
        body += fmt::format("std::array<{}, {}> {}; ", member.type, member.lengths[0], member.name);
      } else {
        body += fmt::format("{} {}", member.type, member.name);
        for (const int length : member.lengths) body += fmt::format("[{}]", length);
        body += "; ";
      }
    }
    if (made.base < 0 && below(5) == 0) {
      made.is_flexible = true;
      made.members.push_back({fmt::format("m{}", ++member_count_), "long", -1, {0}});
      body += fmt::format("long {}[];", made.members.back().name);
    }
    program_.source += fmt::format("struct {}{} {{ {} }};\n", made.name,
                                   made.base < 0 ? "" : " : " + structures_[made.base].name, body);
    structures_.push_back(made);
  }

  // `k` counts a loop's rounds, and is used once.
  std::string any_index() {
    if (--loop_indexes_ == 0) {
      return any_of<std::string>({"k", "k", "k", "k + 1", "n - k"});
    }
    return any_of<std::string>({"i", "i", "j", "j", "2", "i + 1", "j - 1"});
  }

  std::string path_in(int number, FieldCase& made) {
    const GeneratedStructure& structure = structures_[number];
    if (structure.base >= 0 && below(3) == 0) return path_in(structure.base, made);
    const GeneratedMember member = any_of(structure.members);
    std::string path = "." + member.name;
    for (size_t count = 0; count < member.lengths.size(); ++count) path += "[" + any_index() + "]";
    if (member.structure >= 0) return path + path_in(member.structure, made);
    made.field = structure.name + "::" + member.name;
    made.type = member.type;
    return path + member.inner;
  }

  // Returns the statement of main() that runs it.
  std::string add_case(int number) {
    const int structure = below(structures_.size());
    const std::string& name = structures_[structure].name;
    Route route = any_of(routes);
    while (route.is_array && structures_[structure].is_flexible) route = any_of(routes);
    const bool loops = below(2) == 0;
    loop_indexes_ = loops ? 1 + below(2) : 0;
    const std::string index = route.is_array ? any_index() : "";
    const auto filled = [&](const char* form) {
      return fmt::format(fmt::runtime(form), name, number, index);
    };

    FieldCase& made = program_.cases.emplace_back();
    const std::string place = filled(route.object) + path_in(structure, made);
    std::string statement = fmt::format(
        fmt::runtime(any_of<std::string>({"{} += 1;", "{} = 5;", "sink = {};"})), place);
    if (loops) {
      statement = fmt::format(
          "for (INDEX k = 0; k < n; ++k) {{ {} {} }}", statement,
          any_of<std::string>({"", "outside();", "asm volatile(\"\" ::: \"memory\");"}));
    }
    const std::string index_type = any_of<std::string>({"int", "long", "size_t"});
    made.code = fmt::format("void f{}({}, {} i, {} j, {} n) {{ using INDEX = {}; {} }}", number,
                            filled(route.parameter), index_type, index_type, index_type, index_type,
                            statement);
    // The optimiser can neither inline nor specialise a function that is called like this.
    program_.source += fmt::format("{0}* global{1};\n{2}\nauto* volatile call{1} = f{1};\n", name,
                                   number, made.code);
    return fmt::format(
        "{{ auto made = probe::in_arena([] {{ return {}; }});\n"
        "probe::run({}, [&] {{ call{}({}, 1, 2, 3); }}); }}\n",
        filled(route.maker), number, number, route.argument);
  }

  std::mt19937 random_;
  FieldProgram program_;
  std::vector<GeneratedStructure> structures_;
  int member_count_ = 0;
  int loop_indexes_ = 0;
};

}  // namespace

FieldProgram generate_field_program(unsigned seed, int case_count) {
  return FieldGenerator(seed).generate(case_count);
}

}  // namespace hotline::test::c2c
