#pragma once

#include <array>
#include <source_location>
#include <string_view>

#include "base/bytes.h"

namespace hotline::fuzz {

// Each passes any bytes through some parsers, and then asks for all that they can give. Refusing
// the input is fine. A crash, a hang, an exception that escapes or a broken promise is a finding.
void fuzz_recording(Bytes input);
void fuzz_events(Bytes input);
void fuzz_elf(Bytes input);
void fuzz_dwarf(Bytes input);
void fuzz_cfi(Bytes input);
void fuzz_jit(Bytes input);
void fuzz_python(Bytes input);
void fuzz_jvm(Bytes input);
void fuzz_listings(Bytes input);
void fuzz_tracepoint(Bytes input);

struct Target {
  std::string_view name;
  void (*run)(Bytes input);
  // For ELF input: mutation prefers the sections whose names hold this.
  std::string_view sections = {};
};

inline constexpr std::array targets{
    Target{"recording", fuzz_recording}, Target{"events", fuzz_events},
    Target{"elf", fuzz_elf, "."},        Target{"dwarf", fuzz_dwarf, ".debug_"},
    Target{"cfi", fuzz_cfi, "_frame"},   Target{"jit", fuzz_jit},
    Target{"listings", fuzz_listings},   Target{"tracepoint", fuzz_tracepoint},
    Target{"python", fuzz_python},       Target{"jvm", fuzz_jvm},
};

// Throws std::logic_error, which nothing in hotline catches, unless the promise holds.
void require(bool promise, std::source_location place = std::source_location::current());

}  // namespace hotline::fuzz
