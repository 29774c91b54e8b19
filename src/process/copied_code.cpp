#include "process/copied_code.h"

#include <algorithm>

#include <unistd.h>

#include "base/error.h"
#include "base/process_memory.h"
#include "binary/elf_file.h"

namespace hotline::process {
namespace {

constexpr u64 bytes_compared_at_once = 256 << 10;

u64 page_size() { return sysconf(_SC_PAGESIZE); }

// The file's code segments, at the addresses that `anchor` implies. Neighbouring segments may share
// a page of the file, so an anchor can imply several, of which the comparison bears out only one.
std::vector<CopiedCode> implied_code(const binary::ElfFile& file, const Mapping& anchor) {
  std::vector<CopiedCode> places;
  const u64 anchor_offset = anchor.first_byte.offset.value;
  for (const binary::Segment& mapped : file.segments()) {
    const u64 first_page = mapped.offset.value - mapped.offset.value % page_size();
    if (anchor_offset < first_page || anchor_offset >= mapped.offset.value + mapped.file_size)
      continue;
    const ProcessAddress mapped_start = anchor.start + (mapped.offset - anchor.first_byte.offset);
    for (const binary::Segment& code : file.segments()) {
      if (!code.executable) continue;
      const u64 lead = code.offset.value % page_size();
      places.push_back({mapped_start + (code.address - mapped.address) - lead,
                        lead + code.file_size,
                        {anchor.first_byte.module, code.offset - lead}});
    }
  }
  return places;
}

// Appends the runs of pages of `place` that the process really has. It stops at the first block
// with none, since that is how any other code looks.
void compare_with_memory(i32 pid, const binary::ElfFile& file, const CopiedCode& place,
                         std::vector<CopiedCode>& copies) try {
  for (u64 done = 0; done < place.size; done += bytes_compared_at_once) {
    const u64 size = std::min(bytes_compared_at_once, place.size - done);
    const binary::Blob original = file.input().read(place.original.offset.value + done, size);
    ByteBuffer memory(size);
    if (read_process_memory(pid, place.start.value + done, memory) != std::ssize(memory)) return;

    bool any_equal = false;
    for (u64 page = 0; page < size; page += page_size()) {
      const Bytes expected = original.bytes().subspan(page, std::min(page_size(), size - page));
      if (!text_of(memory).substr(page).starts_with(text_of(expected))) continue;
      any_equal = true;
      const ProcessAddress start = place.start + done + page;
      if (copies.empty() || copies.back().start + copies.back().size != start) {
        copies.push_back({start, 0, {place.original.module, place.original.offset + done + page}});
      }
      copies.back().size += page_size();
    }
    if (!any_equal) return;
  }
} catch (const Error&) {
  return;  // A file that has changed proves nothing.
}

}  // namespace

std::vector<CopiedCode> find_copied_code(i32 pid, const Process& process, ProcessAddress start,
                                         ProcessAddress end, const binary::ModuleTable& modules) {
  std::vector<CopiedCode> copies;
  for (const Mapping* anchor :
       {process.files.last_starting_by(start), process.files.first_ending_after(start)}) {
    const binary::ElfFile* file =
        anchor != nullptr ? modules[anchor->first_byte.module].elf_file() : nullptr;
    if (file == nullptr) continue;
    for (const CopiedCode& code : implied_code(*file, *anchor)) {
      const ProcessAddress from = std::max(start, code.start);
      const ProcessAddress to = std::min(end, code.start + code.size);
      if (from >= to) continue;
      const FileOffset offset = code.original.offset + (from - code.start);
      compare_with_memory(pid, *file, {from, to - from, {code.original.module, offset}}, copies);
      if (!copies.empty()) return copies;
    }
  }
  return copies;
}

}  // namespace hotline::process
