#include "runtime/jvm/compiled_method.h"

#include <algorithm>

#include "runtime/jvm/packed_numbers.h"

namespace hotline::runtime::jvm {
namespace {

constexpr u64 largest_method_part = 4 << 20;
constexpr u64 largest_compiled_frame = 1 << 20;
constexpr size_t deepest_inlining = 256;
// No prologue, epilogue or saving of registers is longer.
constexpr size_t most_steps_to_known_frame = 48;
constexpr size_t most_steps_in_epilogue = 8;

ByteBuffer read_method_part(const RemoteMemory& memory, u64 start, u64 end) {
  return end - start <= largest_method_part ? read_bytes(memory, start, end - start) : ByteBuffer();
}

// test %eax,(%reg)
bool starts_with_poll(Bytes code) {
  if (!code.empty() && code[0] == 0x41) code = code.subspan(1);
  return code.size() >= 2 && code[0] == 0x85 && (code[1] < 8 || code[1] == 0x45);
}

// The JVM's own code for String.compareTo keeps rcx on the stack for hundreds of instructions, in a
// frame that is complete. Code that saves registers pushes several in a row.
bool starts_with_lone_push(const Code& code, u64 address) {
  constexpr u8 push_rcx = 0x51;
  const Bytes around = code.from(address - 1);
  const auto is_push = [](u8 byte) { return (byte & 0xf8) == 0x50; };
  return around.size() >= 3 && around[1] == push_rcx && !is_push(around[0]) && !is_push(around[2]);
}

// Leaves the calls that both are within.
void keep_common_scopes(Scopes& scopes, const Scopes& other) {
  const auto [mine, theirs] = std::ranges::mismatch(scopes, other);
  if (mine == scopes.end()) return;
  const bool shares_method = theirs != other.end() && theirs->method == mine->method;
  mine->bytecode_index.reset();
  scopes.erase(shares_method ? mine + 1 : mine, scopes.end());
}

}  // namespace

std::optional<CompiledMethod> CompiledMethod::read(const RemoteMemory& memory, const Layout& layout,
                                                   u64 address, Bytes header) {
  const auto& fields = layout.compiled;

  CompiledMethod compiled;
  compiled.method_ = fields.method.in(header);
  const u64 frame_size = layout.blob.frame_words.in(header) * sizeof(u64);
  compiled.frame_size_ = frame_size <= largest_compiled_frame ? static_cast<i64>(frame_size) : 0;
  compiled.original_pc_offset_ = fields.original_pc_offset.in(header);
  const u64 base = fields.has_handler_addresses ? 0 : address;
  compiled.deopt_handlers_ = {base + fields.deopt_handler.in(header),
                              base + fields.deopt_handle_handler.in(header)};
  compiled.packs_without_zeros_ = layout.packs_without_zeros;
  compiled.describes_all_instructions_ = layout.describes_all_instructions;
  Code& body = compiled.body_;
  body.start = layout.code_start_of(address, header);
  const u64 end = address + fields.stub_offset.in(header);
  if (body.start < address || end - address > layout.blob.size.in(header)) return std::nullopt;
  body.bytes = read_method_part(memory, body.start, end);
  if (body.bytes.empty() || compiled.method_ == 0 ||
      !compiled.read_debug_information(memory, layout, address, header)) {
    return std::nullopt;
  }
  return compiled;
}

// JDK 23 moved the descriptions out of the code cache, and JDK 25 the pointers to methods.
bool CompiledMethod::read_debug_information(const RemoteMemory& memory, const Layout& layout,
                                            u64 address, Bytes header) {
  const auto& fields = layout.compiled;
  const auto& blob = layout.blob;
  ByteBuffer descriptions;
  if (fields.scopes_begin) {
    const u64 scopes = fields.scopes_begin.in(header);
    const u64 start = address + fields.pcs_offset.in(header);
    const u64 end = address + fields.dependencies_offset.in(header);
    if (start == end) return true;
    descriptions = read_method_part(memory, start, end);
    scopes_ = read_method_part(memory, scopes, start);
    metadata_ = read_method_part(memory, address + fields.metadata_offset.in(header), scopes);
  } else {
    const u64 data = fields.immutable_data.in(header);
    const u64 start = data + fields.pcs_offset.in(header);
    const u64 scopes = data + fields.scopes_offset.in(header);
    if (start == scopes) return true;
    descriptions = read_method_part(memory, start, scopes);
    scopes_ = read_method_part(memory, scopes, data + fields.immutable_data_size.in(header));
    const u64 outside = blob.mutable_data.in(header);
    metadata_ =
        blob.mutable_data
            ? read_method_part(memory, outside + blob.relocation_size.in(header),
                               outside + blob.mutable_data_size.in(header))
            : read_method_part(
                  memory, address + blob.data_offset.in(header) + fields.metadata_offset.in(header),
                  address + blob.size.in(header));
  }

  const auto& [size, pc_offset, scope_offset] = layout.pc_description;
  for (Bytes rest = descriptions; size != 0 && rest.size() >= size; rest = rest.subspan(size)) {
    // The first and the last only mark the ends.
    if (pc_offset.in(rest) > body_.bytes.size()) continue;
    points_.push_back({body_.start + pc_offset.in(rest), static_cast<u32>(scope_offset.in(rest))});
  }
  return !descriptions.empty() && std::ranges::is_sorted(points_, {}, &Point::address);
}

size_t CompiledMethod::bytes_held() const {
  return body_.bytes.size() + scopes_.size() + metadata_.size() + points_.size() * sizeof(Point);
}

std::vector<CompiledMethod::Point>::const_iterator CompiledMethod::first_point_from(
    u64 address) const {
  return std::ranges::lower_bound(points_, address, {}, &Point::address);
}

bool CompiledMethod::is_stop(u64 address) const {
  const auto point = first_point_from(address);
  return point != points_.end() && point->address == address;
}

std::optional<u64> CompiledMethod::place_of_original(u64 return_address) const {
  const bool is_handler = is_described() && is_trampoline(return_address) &&
                          std::ranges::count(deopt_handlers_, return_address) != 0;
  return is_handler ? std::optional(original_pc_offset_) : std::nullopt;
}

WayOut CompiledMethod::way_out(u64 address, bool is_return) const {
  using isa::x86::Transfer;
  const unwind::CodePath here(is_return);
  if (is_return && (is_stop(address) || !is_described())) {
    return out_of_complete_frame(here, frame_size_);
  }
  if (is_trampoline(address)) return out_by_return(here);
  WayOut way = out_of_complete_frame(here, frame_size_);
  // The wrapper of a native method moves its stack pointer about, and keeps a frame pointer.
  if (!is_described() && frame_size_ > 8)
    return way_out_of_stub(body_, address, false, StubKind::plain).value_or(way);
  size_t steps_left = most_steps_to_known_frame;
  follow_code(body_, address, is_return, 4 * most_steps_to_known_frame, [&](const Waypoint& point) {
    const isa::x86::Step& step = point.step;
    if (!point.path.stack_pointer().is_address()) return Verdict::dead_end;
    const bool leaves = jumps_away(step, body_);
    // Within a frame, a jump through a pointer is a switch.
    const bool is_frameless = step.stack_use == isa::x86::StackUse::ret ||
                              (leaves && (step.destination || frame_size_ <= 8));
    const bool is_stopping =
        step.transfer == Transfer::call && is_stop(step.address.value + step.length);
    way = is_frameless ? out_by_return(point.path) : out_of_complete_frame(point.path, frame_size_);
    if (starts_with_lone_push(body_, step.address.value)) return Verdict::found;
    // The search must not end within an epilogue that it has come to.
    if (step.changes(isa::x86::rsp)) steps_left = std::max(steps_left, most_steps_in_epilogue);
    return is_frameless || is_stopping || leaves || --steps_left == 0 ? Verdict::found
                                                                      : Verdict::go_on;
  });
  return way;
}

// A scope is the offset of its caller's, the number of its method, and its bytecode index plus one.
Scopes CompiledMethod::scopes_of(const Point& point) const {
  const PackedArray<u64> methods{Bytes(metadata_)};
  Scopes scopes;
  for (u32 offset = point.scope; offset != 0;) {
    if (offset >= scopes_.size() || scopes.size() == deepest_inlining) return {};
    PackedNumbers numbers(Bytes(scopes_).subspan(offset), packs_without_zeros_);
    const std::optional<u32> caller = numbers.next();
    const u32 method = numbers.next().value_or(0);
    const std::optional<u32> index = numbers.next();
    if (!caller || !index || method == 0 || method > methods.size()) return {};
    scopes.push_back({methods[method - 1], *index == 0 ? 0 : *index - 1});
    offset = *caller;
  }
  std::ranges::reverse(scopes);
  return !scopes.empty() && scopes.front().method == method_ ? scopes : Scopes();
}

std::vector<u64> CompiledMethod::polls() const {
  std::vector<u64> addresses;
  for (const Point& point : points_) {
    if (starts_with_poll(body_.from(point.address))) addresses.push_back(point.address);
  }
  return addresses;
}

// A loop polls for safepoints where it jumps back, so all of it runs within the method of its poll.
// If it has calls outside that method, the poll is a stray copy from an inner loop.
Scopes CompiledMethod::scopes_of(const Loops::Loop& loop) const {
  Scopes of_poll = scopes_of(*first_point_from(loop.member));
  Scopes scopes = of_poll;
  for (const Point& point : points_) {
    if (point.scope != 0 && loop.holds(point.address - 1))
      keep_common_scopes(scopes, scopes_of(point));
  }
  if (scopes.size() == of_poll.size()) return of_poll;
  for (const u64 poll : polls()) {
    if (!loop.holds(poll)) continue;
    if (Scopes own = scopes_of(*first_point_from(poll)); own.size() == scopes.size()) return own;
  }
  return scopes;
}

Scopes CompiledMethod::scopes_at(u64 address, bool is_return,
                                 const std::function<bool(u64)>& never_returns) {
  Scopes scopes;
  if (is_return && is_stop(address)) {
    scopes = scopes_of(*first_point_from(address));
  } else if (describes_all_instructions_) {
    // Each point is the end of the instructions that it describes.
    const auto point = first_point_from(is_return ? address : address + 1);
    if (point != points_.end()) scopes = scopes_of(*point);
  } else {
    if (!loops_) loops_.emplace(body_, polls(), never_returns);
    if (const Loops::Loop* loop = loops_->around(address - is_return)) scopes = scopes_of(*loop);
  }
  return scopes.empty() ? Scopes{{method_}} : scopes;
}

}  // namespace hotline::runtime::jvm
