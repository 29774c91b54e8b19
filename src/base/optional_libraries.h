#pragma once

namespace hotline {

// A library that only one feature needs, and that is loaded on demand.
struct OptionalLibrary {
  const char* file_name;
  const char* debian_package;
};

constexpr OptionalLibrary libpfm{"libpfm.so.4", "libpfm4"};
constexpr OptionalLibrary libdebuginfod{"libdebuginfod.so.1", "libdebuginfod1"};
constexpr OptionalLibrary libcurl{"libcurl.so.4", "libcurl4"};

}  // namespace hotline
