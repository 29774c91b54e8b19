#include "process/address_space.h"

#include <array>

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

TEST(AddressSpace, KeepsTheSharedOffsetOfASplitMapping) {
  AddressSpace space;
  space.insert(
      {.start = ProcessAddress(0x1000), .end = ProcessAddress(0x4000), .shared_memory = 1});
  space.insert({.start = ProcessAddress(0x2000), .end = ProcessAddress(0x3000)});
  EXPECT_EQ(space.find(ProcessAddress(0x3000))->shared_offset, FileOffset(0x2000));
  EXPECT_EQ(space.find(ProcessAddress(0x4000)), nullptr);
}

}  // namespace hotline::process::address_space_test
