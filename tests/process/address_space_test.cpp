#include "process/address_space.h"

#include <array>
#include <random>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "binary/module_table.h"

namespace hotline::process::address_space_test {

using binary::Location;
using binary::ModuleId;

TEST(AddressSpace, AgreesWithAMapOfEveryByte) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<u8, 3>>& insertions) {
    AddressSpace space;
    std::array<Location, 512> model;
    for (u64 address = 0; address < model.size(); ++address) {
      model[address] = {binary::ModuleTable::unknown, FileOffset(address)};
    }
    u32 module = 2;
    for (const auto& [start, size, offset] : insertions) {
      const Location first{ModuleId{module++}, FileOffset(offset)};
      space.insert({ProcessAddress(start), ProcessAddress(start) + size, first});
      for (u64 byte = 0; byte < size; ++byte)
        model[start + byte] = {first.module, first.offset + byte};
    }
    for (u64 address = 0; address < model.size(); ++address) {
      RC_ASSERT(space.locate(ProcessAddress(address)) == model[address]);
    }
  }));
}

// Mostly small mappings, so that the tree grows three levels, and a few that wipe out many nodes.
TEST(AddressSpace, CopiesOfALargeOneGoTheirOwnWays) {
  struct Pair {
    AddressSpace space;
    std::vector<u32> modules = std::vector<u32>(60'000);  // Zero is unmapped.
  };
  std::vector<Pair> pairs(1);
  std::mt19937 random(1);
  for (u32 module = 2; module < 100'000; ++module) {
    if (module % 25'000 == 0) pairs.push_back(pairs.front());
    Pair& pair = pairs[random() % pairs.size()];
    const u64 size = 1 + random() % (module % 9000 == 0 ? 20'000 : 3);
    const u64 start = random() % (pair.modules.size() - size);
    pair.space.insert({ProcessAddress(start),
                       ProcessAddress(start + size),
                       {ModuleId{module}, FileOffset(start)}});
    std::fill_n(pair.modules.begin() + start, size, module);
  }
  for (const auto& [space, modules] : pairs) {
    u32 below = 0;
    u8 hint = 0;
    for (u64 byte = 0; byte < modules.size(); ++byte) {
      const ProcessAddress address(byte);
      ASSERT_EQ(space.locate(address), (Location{ModuleId{modules[byte]}, FileOffset(byte)}));
      ASSERT_EQ(space.find(address, hint), space.find(address));
      if (modules[byte] != 0) below = modules[byte];
      const Mapping* found = space.last_starting_by(address);
      ASSERT_EQ(found != nullptr ? found->first_byte.module : ModuleId{}, ModuleId{below});
    }
  }
}

TEST(AddressSpace, KeepsTheSharedOffsetOfASplitMapping) {
  AddressSpace space;
  space.insert(
      {.start = ProcessAddress(0x1000), .end = ProcessAddress(0x4000), .shared_memory = 1});
  space.insert({.start = ProcessAddress(0x2000), .end = ProcessAddress(0x3000)});
  EXPECT_EQ(space.find(ProcessAddress(0x3000))->shared_offset, FileOffset(0x2000));
  EXPECT_EQ(space.find(ProcessAddress(0x4000)), nullptr);
}

}  // namespace hotline::process::address_space_test
