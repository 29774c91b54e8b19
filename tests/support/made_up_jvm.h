#pragma once

#include <string>

#include "support/jvm_image.h"

namespace hotline::test {

// The memory of a small JVM, for a JvmImage. Its layouts are like no real one's, so a reader must
// take them from the tables. Its class shop/Till has this stack:
//
//   scan        compiled, with a loop at line 41 that is inlined from beep
//   add:31      inlined into total
//   total:21    compiled
//   main:11     interpreted, and called by the call stub
class MadeUpJvm {
 public:
  // Among the threads of the image. The last is in a stub that `scan` has called.
  enum ThreadPlace : u8 { in_loop, in_prologue, in_epilogue, in_stub };
  static constexpr u64 native_caller = 0x7000'0000;

  // The tables leave out the field `omitted`.
  explicit MadeUpJvm(i32 version, std::string_view omitted = {});

  // Puts a compilation of another method where that of `scan` is.
  void replace_scan(std::string_view name);
  // As the JVM does when it gives up the code of `total`.
  void deoptimise_total();
  void set_return_address_of_scan(u64 address) { put(scan_returns_, address); }
  u64 return_address_in_total() const { return total_ + 17; }

  ByteBuffer bytes;

 private:
  template <typename T>
  u64 add(const T& value) {
    return add_bytes({reinterpret_cast<const u8*>(&value), sizeof value});
  }
  template <typename T>
  void put(u64 address, const T& value) {
    std::memcpy(&bytes[address - JvmImage::start], &value, sizeof value);
  }
  u64 add_bytes(Bytes more);
  u64 add_text(std::string_view text);
  u64 add_symbol(std::string_view text);
  u64 add_method(std::string_view name, u8 first_line);
  u64 add_blob(std::string_view name, u64 frame_words, std::string_view code);
  // Returns where its code starts. `methods` are those of its one point, outermost first.
  u64 add_compiled(std::string_view code, u64 point, std::array<u64, 2> methods);
  void add_threads(u64 main, u64 stub, u64 interpreter);
  void add_tables(std::string_view omitted, u64 statics);

  i32 version_;
  u64 heap_ = 0;
  u64 segment_map_ = 0;
  u64 blobs_ = 0;
  u64 scan_ = 0;
  u64 total_ = 0;
  u64 scan_returns_ = 0;
};

}  // namespace hotline::test
