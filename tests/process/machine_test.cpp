#include "process/machine.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

namespace hotline::process::machine_test {

constexpr u64 second = 1'000'000'000;

class MachineTest : public testing::Test {
 protected:
  MachineTest() {
    machine.apply(records::CommRecord{10, 10, true, "parent"});
    map(10, "/none/first.so");
  }

  void map(i32 pid, std::string_view path, u32 flags = MAP_PRIVATE, u64 inode = 0) {
    machine.apply(records::MmapRecord{.pid = pid,
                                      .tid = pid,
                                      .start = ProcessAddress(0x1000),
                                      .size = 0x1000,
                                      .inode = inode,
                                      .protection = PROT_EXEC,
                                      .flags = flags,
                                      .path = path});
  }

  std::string module_in(i32 pid, i32 tid) {
    const Thread& thread = machine.thread(pid, tid);
    return modules[machine.locate(thread, records::CpuMode::user, ProcessAddress(0x1234), 0).module]
        .name();
  }

  u32 shared_memory_in(i32 pid) {
    return machine.thread(pid, pid).process->memory.find(ProcessAddress(0x1000))->shared_memory;
  }

  Notices notices;
  binary::ModuleTable modules{{}, {}, notices};
  Machine machine{{}, modules};
};

TEST_F(MachineTest, AChildGetsACopyAndAThreadTheSameMemory) {
  machine.apply_fork({20, 10, 20, 10});
  machine.apply_fork({10, 10, 11, 10});
  map(10, "/none/second.so");
  EXPECT_EQ(module_in(20, 20), "first.so");
  EXPECT_EQ(module_in(10, 11), "second.so");
  EXPECT_EQ(machine.thread(20, 20).label.comm, "parent");
}

TEST_F(MachineTest, AnExecFromASecondThreadOutlivesTheMainThreadsExit) {
  machine.apply_fork({10, 10, 11, 10});
  machine.apply_exit({10, 1, 10, 1, 1 * second});
  machine.apply(records::CommRecord{10, 10, true, "parent"});
  map(10, "/none/second.so");
  machine.apply_exit({99, 1, 99, 1, 9 * second});
  EXPECT_EQ(module_in(10, 10), "second.so");
  EXPECT_EQ(machine.thread(10, 10).label.comm, "parent");
}

TEST_F(MachineTest, ExecClearsTheMappingsAndARenameDoesNot) {
  const u32 serial = machine.thread(10, 10).label.serial;
  machine.apply(records::CommRecord{10, 10, false, "renamed"});
  EXPECT_EQ(module_in(10, 10), "first.so");
  EXPECT_NE(machine.thread(10, 10).label.serial, serial);
  machine.apply(records::CommRecord{10, 10, true, "other"});
  EXPECT_EQ(module_in(10, 10), "[unknown]");
}

TEST_F(MachineTest, AProcessOutlivesItsMainThread) {
  machine.apply_fork({10, 10, 11, 10});
  machine.apply_exit({10, 1, 10, 1, 1 * second});
  machine.apply_exit({99, 1, 99, 1, 9 * second});
  EXPECT_EQ(machine.thread_count(), 1U);
  EXPECT_EQ(module_in(10, 11), "first.so");
}

TEST_F(MachineTest, AThreadIsKnownJustAfterItsExit) {
  machine.apply_exit({10, 1, 10, 1, 5 * second});
  EXPECT_EQ(machine.thread(10, 10).label.comm, "parent");
}

TEST_F(MachineTest, AReusedPidStartsAfreshAndSurvivesTheOldExit) {
  machine.apply_exit({10, 1, 10, 1, 1 * second});
  machine.apply_fork({10, 1, 10, 1});
  EXPECT_EQ(module_in(10, 10), "[unknown]");
  map(10, "/none/second.so");
  machine.apply_exit({99, 1, 99, 1, 9 * second});
  EXPECT_EQ(module_in(10, 10), "second.so");
}

TEST_F(MachineTest, ForgetsShortLivedProcesses) {
  for (i32 pid = 100; pid < 1100; ++pid) {
    machine.apply_fork({pid, 10, pid, 10});
    machine.apply_exit({pid, 10, pid, 10, pid * second});
  }
  EXPECT_LT(machine.thread_count(), 10U);
}

TEST_F(MachineTest, KnowsSharedMemoryByItsInode) {
  map(20, "/none/a", MAP_SHARED, 5);
  map(30, "/none/link-to-a", MAP_SHARED, 5);
  map(40, "/none/a", MAP_SHARED, 6);
  EXPECT_EQ(shared_memory_in(10), 0U);
  EXPECT_EQ(shared_memory_in(20), shared_memory_in(30));
  EXPECT_NE(shared_memory_in(20), shared_memory_in(40));
}

}  // namespace hotline::process::machine_test
