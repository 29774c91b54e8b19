#pragma once

#include <span>
#include <string>

#include "base/integers.h"

namespace hotline::exports {

// Rewrites, in place, all the printable text of one export, so that it can be sent on:
//
//   /home/ann/shop/main.c          …/main.c               Only the system's folders stay.
//   /home/ann/shop/cart/util.c     …/cart/util.c          As few folders as tell two files apart,
//   /home/bob/shop/main.c          …2/main.c              or a number, if that takes a user's name.
//   https://ann:secret@debug.test  https://debug.test
//   0xffffffff9a2c1a40             kernel_page_1+0xa40    The kernel's base is random, and a
//   secret.
//
// Each of `paths` is a path from end to end. Each of `texts` is a name or a message, which may
// have paths within it. One path looks the same everywhere, and two never do.
void redact(std::span<std::string* const> paths, std::span<std::string* const> texts);

// Any long number in the running kernel's code may be an address, or the distance to a fixed one.
std::string without_long_numbers(std::string instruction);

constexpr u64 lowest_kernel_address = 0xffff'0000'0000'0000;
// Address randomisation moves whole pages, so a place within one gives nothing away.
constexpr u64 kernel_page_size = 4096;

}  // namespace hotline::exports
