#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "binary/blob.h"
#include "binary/symbol_table.h"

namespace hotline::binary {

// The functions in /proc/kallsyms, or in a copy of it. Lines that make no sense are skipped.
//
// The list gives no sizes. A function ends where the next symbol of any kind starts, and the last
// one of a module ends with its page.
class Kallsyms {
 public:
  using Anchors = std::map<std::string, u64, std::less<>>;

  explicit Kallsyms(std::string_view text);
  // From text that comes in pieces, which may end anywhere. An empty one is the last.
  explicit Kallsyms(const std::function<std::string_view()>& next_piece);
  // Only the kernel's own functions, whose text is in `names`.
  Kallsyms(Blob names, SymbolTable functions, Anchors anchors) : anchors_(std::move(anchors)) {
    names_.push_back(std::move(names));
    tables_.emplace("", std::move(functions));
  }

  // It has symbols, but the kernel has zeroed their addresses.
  bool is_hidden() const { return is_hidden_; }

  // By the name in brackets at the end of their lines: "ext4", "bpf". The kernel's own have none.
  using Tables = std::map<std::string, SymbolTable, std::less<>>;
  const Tables& tables() const { return tables_; }
  // Null if it has none.
  const SymbolTable* functions_of(std::string_view owner) const;

  // Of _text or _stext, by which recordings say where the kernel was.
  std::optional<u64> address_of_anchor(std::string_view name) const;

 private:
  class Parser;

  std::vector<Blob> names_;
  Tables tables_;
  Anchors anchors_;
  bool is_hidden_ = false;
};

}  // namespace hotline::binary
