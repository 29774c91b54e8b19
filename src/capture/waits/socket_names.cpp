#include "capture/waits/socket_names.h"

#include <array>
#include <set>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>
#include <sys/xattr.h>

#include "base/monotonic_time.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

// "0100007F:1538" is 127.0.0.1:5432. The address is in words of this machine's byte order.
std::string endpoint_text(std::string_view field) {
  constexpr size_t word_digits = 8;
  const std::string_view digits = field.substr(0, field.find(':'));
  std::array<u32, 4> words{};
  for (size_t word = 0; word < std::min(digits.size() / word_digits, words.size()); ++word) {
    words[word] = parse_hex(digits.substr(word * word_digits, word_digits)).value_or(0);
  }
  const bool is_short = digits.size() == word_digits;
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(is_short ? AF_INET : AF_INET6, words.data(), text.data(), text.size());
  const u64 port = parse_hex(field.substr(field.find(':') + 1)).value_or(0);
  return is_short ? fmt::format("{}:{}", text.data(), port)
                  : fmt::format("[{}]:{}", text.data(), port);
}

struct UnixSocket {
  std::string path;
  u32 peer = 0;
};

// See sock_diag(7). It knows only the sockets of our own network namespace.
UnixSocket ask_about(const Descriptor& diagnostics, u32 inode) {
  const struct {
    nlmsghdr header;
    unix_diag_req body;
  } request{{.nlmsg_len = sizeof request,
             .nlmsg_type = SOCK_DIAG_BY_FAMILY,
             .nlmsg_flags = NLM_F_REQUEST},
            {.sdiag_family = AF_UNIX,
             .udiag_states = ~0U,
             .udiag_ino = inode,
             .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER,
             .udiag_cookie = {~0U, ~0U}}};
  std::array<u8, 512> reply{};
  if (send(diagnostics.get(), &request, sizeof request, 0) < 0) return {};
  const ssize_t size = recv(diagnostics.get(), reply.data(), reply.size(), MSG_DONTWAIT);
  if (size <= 0 || load<nlmsghdr>(reply.data()).nlmsg_type != SOCK_DIAG_BY_FAMILY) return {};

  UnixSocket socket;
  for (size_t next = NLMSG_SPACE(sizeof(unix_diag_msg));
       std::cmp_less_equal(next + sizeof(rtattr), size);) {
    const auto [length, type] = load<rtattr>(&reply[next]);
    if (length < sizeof(rtattr) || std::cmp_greater(next + length, size)) break;
    const Bytes value = Bytes(reply).subspan(next, length).subspan(sizeof(rtattr));
    if (type == UNIX_DIAG_PEER) socket.peer = load<u32>(value.data());
    if (type == UNIX_DIAG_NAME) socket.path = text_of(value);
    next += RTA_ALIGN(length);
  }
  if (socket.path.starts_with('\0')) socket.path.front() = '@';
  socket.path.resize(std::min(socket.path.size(), socket.path.find('\0')));
  return socket;
}

}  // namespace

std::string SocketNames::name_of(i32 tid, const std::string& link, const std::string& target) {
  constexpr std::string_view start = "socket:[";
  constexpr size_t most_names = 1 << 17;
  const u64 inode =
      parse_number<u64>(target.substr(start.size(), target.size() - start.size() - 1)).value_or(0);
  if (names_.size() > most_names) names_.clear();
  if (!names_.contains(inode)) {
    std::array<char, 32> buffer{};
    getxattr(link.c_str(), "system.sockprotoname", buffer.data(), buffer.size() - 1);
    std::string protocol = lower_case(buffer.data());
    std::erase(protocol, 'v');
    if (protocol.starts_with("unix")) names_[inode] = name_unix_socket(inode);
    if (protocol.starts_with("tcp") || protocol.starts_with("udp")) {
      read_internet_table(tid, protocol);
      // It may be new, and then the next reading has it.
      if (!names_.contains(inode)) return protocol.substr(0, 3) + " socket";
    }
  }
  const std::string& name = names_[inode];
  return name.empty() ? target : name;
}

// The kernel walks all its sockets for this, so it may take only a small part of the time.
void SocketNames::read_internet_table(i32 tid, std::string_view protocol) {
  enum Column { local = 1, remote = 2, inode = 9 };
  constexpr u64 pause_over_work = 100;
  const u64 start = monotonic_time();
  if (start < next_reading_) return;
  const Lookup<std::string> table = read_file(fmt::format("/proc/{}/net/{}", tid, protocol));
  const auto port_of = [](std::string_view field) { return field.substr(field.find(':')); };
  const auto has_no_peer = [](std::string_view field) { return field.ends_with(":0000"); };

  // Listeners come first.
  std::set<std::string_view> listened_on;
  for (const std::string_view line : split(table ? std::string_view(*table) : "", '\n')) {
    const std::vector<std::string_view> row = split(line, ' ');
    const auto number = row.size() > inode ? parse_number<u64>(row[inode]) : std::nullopt;
    if (number.value_or(0) == 0) continue;
    if (has_no_peer(row[remote])) listened_on.insert(port_of(row[local]));
    names_[*number] = listened_on.contains(port_of(row[local]))
                          ? "socket at " + endpoint_text(row[local])
                          : "socket to " + endpoint_text(row[remote]);
  }
  next_reading_ = start + pause_over_work * (monotonic_time() - start);
}

std::string SocketNames::name_unix_socket(u32 inode) {
  if (!diagnostics_) {
    diagnostics_ = Descriptor(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  }
  const UnixSocket own = ask_about(diagnostics_, inode);
  if (!own.path.empty()) return "socket at " + own.path;
  const std::string path = own.peer != 0 ? ask_about(diagnostics_, own.peer).path : "";
  return path.empty() ? "" : "socket to " + path;
}

}  // namespace hotline::capture
