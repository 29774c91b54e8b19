#include "text/tracepoint/pointer_text.h"

#include <algorithm>
#include <array>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text::tracepoint {
namespace {

bool has_letter(std::string_view letters, char letter) {
  return letters.find(letter, 1) != std::string_view::npos;
}

std::string hex_text(Bytes bytes, std::string_view separator = "") {
  return fmt::format("{:02x}", fmt::join(bytes, separator));
}

std::optional<std::string> ipv4_text(std::string_view letters, Bytes bytes) {
  if (bytes.size() < 4) return std::nullopt;
  ByteBuffer parts(bytes.begin(), bytes.begin() + 4);
  if (has_letter(letters, 'l') || has_letter(letters, 'h')) std::ranges::reverse(parts);
  return fmt::format(fmt::runtime(letters[0] == 'i' ? "{:03}" : "{}"), fmt::join(parts, "."));
}

std::optional<std::string> ipv6_text(std::string_view letters, Bytes bytes) {
  if (bytes.size() < sizeof(in6_addr)) return std::nullopt;
  if (letters[0] == 'I' && has_letter(letters, 'c')) {
    std::array<char, INET6_ADDRSTRLEN> compact{};
    const auto address = load<in6_addr>(bytes.data());
    return inet_ntop(AF_INET6, &address, compact.data(), compact.size());
  }
  std::string text;
  for (size_t group = 0; group < 8; ++group) {
    if (group > 0 && letters[0] == 'I') text += ':';
    text += hex_text(bytes.subspan(2 * group, 2));
  }
  return text;
}

std::optional<std::string> socket_text(std::string_view letters, const Payload& socket) {
  const u64 family = socket.number_in(clipped(socket.raw, 0, 2));
  if (family != AF_INET && family != AF_INET6) return std::nullopt;
  std::optional<std::string> host = family == AF_INET
                                        ? ipv4_text(letters, clipped(socket.raw, 4, 4))
                                        : ipv6_text(letters, clipped(socket.raw, 8, 16));
  if (!host || !has_letter(letters, 'p')) return host;
  return fmt::format(fmt::runtime(family == AF_INET ? "{}:{}" : "[{}]:{}"), *host,
                     socket.raw[2] << 8 | socket.raw[3]);
}

std::optional<std::string> uuid_text(std::string_view letters, Bytes bytes) {
  if (bytes.size() < 16) return std::nullopt;
  std::string text;
  for (const size_t size : {4, 2, 2, 2, 6}) {
    ByteBuffer group(bytes.begin(), bytes.begin() + size);
    const bool little_endian = has_letter(letters, 'l') || has_letter(letters, 'L');
    if (little_endian && text.size() < 18) std::ranges::reverse(group);
    text += (text.empty() ? "" : "-") + hex_text(group);
    bytes = bytes.subspan(size);
  }
  if (has_letter(letters, 'B') || has_letter(letters, 'L')) {
    std::ranges::transform(text, text.begin(), [](u8 digit) { return std::toupper(digit); });
  }
  return text;
}

std::optional<std::string> mac_text(std::string_view letters, Bytes bytes) {
  if (bytes.size() < 6) return std::nullopt;
  ByteBuffer parts(bytes.begin(), bytes.begin() + 6);
  if (has_letter(letters, 'R')) std::ranges::reverse(parts);
  return hex_text(parts, letters[0] == 'm' ? "" : has_letter(letters, 'F') ? "-" : ":");
}

}  // namespace

std::optional<std::string> pointee_text(std::string_view letters, const Payload& pointee) {
  switch (letters.empty() ? 0 : letters.front()) {
    case 'I':
    case 'i':
      if (has_letter(letters, 'S')) return socket_text(letters, pointee);
      return (has_letter(letters, '6') ? ipv6_text : ipv4_text)(letters, pointee.raw);
    case 'M':
    case 'm':
      return mac_text(letters, pointee.raw);
    case 'U':
      return uuid_text(letters, pointee.raw);
    case 'h':
      if (letters == "hN") return hex_text(pointee.raw);
      return hex_text(pointee.raw, letters == "hC" ? ":" : letters == "hD" ? "-" : " ");
    default:
      return std::nullopt;
  }
}

}  // namespace hotline::text::tracepoint
