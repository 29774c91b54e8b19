// The number of threads must change nothing but the time.

#include <algorithm>

#include <gmock/gmock.h>
#include <sched.h>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::threads_test {

// The outputs are too long to print whole.
std::string around(const std::string& text, size_t position) {
  constexpr size_t context = 600;
  return text.substr(position - std::min(position, context), 2 * context);
}

void expect_same_on_one_cpu(const Arguments& arguments) {
  const Arguments command = Arguments{hotline_program()} + arguments;
  // A report lists the places where it looked for debug files, and one is in the home folder.
  const TempDir home;
  const RunOptions options{.environment = {"HOME=" + home.path()}};
  const Outcome on_all = run(command, options);
  const Outcome on_one =
      run(Arguments{"taskset", "-c", std::to_string(sched_getcpu())} + command, options);
  const std::string name = testing::PrintToString(arguments);
  ASSERT_EQ(on_all.status, 0) << name << on_all.err;
  ASSERT_EQ(on_one.status, 0) << name << on_one.err;
  EXPECT_GT(on_all.out.size(), 1000U) << name;
  const size_t same = std::ranges::mismatch(on_all.out, on_one.out).in1 - on_all.out.begin();
  EXPECT_EQ(around(on_all.out, same), around(on_one.out, same)) << name;
  EXPECT_EQ(on_all.err.find("Sanitizer"), std::string::npos) << name << on_all.err;
}

TEST(Threads, ChangeNoByteOfAnyViewOfCompressedStackCopies) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(file(debian_python()));
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({hotline_program(), "record", "-N", "-z", "-e", "cpu-clock:u", "-g", "--keep-stacks",
             "-o", recording, "--", debian_python(), source_path("bench/workloads/python_work.py"),
             "0.5"});
  const Arguments input{"-i", recording};
  expect_same_on_one_cpu(Arguments{"report", "--stdio"} + input);
  expect_same_on_one_cpu(Arguments{"report", "--format", "json", "-s", "srcline"} + input);
  expect_same_on_one_cpu(Arguments{"script"} + input);
  expect_same_on_one_cpu(Arguments{"annotate", "--stdio2", "_PyEval_EvalFrameDefault"} + input);
}

TEST(Threads, ChangeNoByteOfFlatReportsOrChains) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(file(debian_python()));
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  for (const Arguments& stacks : {Arguments{}, Arguments{"--call-graph", "fp"}}) {
    output_of(
        Arguments{hotline_program(), "record", "-N", "--no-runtime", "-o", recording} + stacks +
        Arguments{"--", debian_python(), source_path("bench/workloads/python_work.py"), "0.5"});
    expect_same_on_one_cpu({"report", "--stdio", "-v", "-i", recording});
  }
}

}  // namespace hotline::test::threads_test
