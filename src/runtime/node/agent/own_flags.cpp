#include "runtime/node/agent/own_flags.h"

#include <cstring>
#include <initializer_list>

namespace hotline::runtime::node::agent {
namespace {

// V8 takes one dash or two, and underscores for the dashes between words.
bool starts_as_flag(const char* word, const char* name) {
  if (*word != '-') return false;
  while (*word == '-') ++word;
  for (; *name != '\0'; ++name, ++word) {
    if (*name != (*word == '_' ? '-' : *word)) return false;
  }
  return true;
}

bool clashes(const char* word) {
  for (const char* name : {"perf-", "prof", "log", "ll-prof", "jitless", "lite-mode",
                           "build-snapshot", "snapshot-blob", "experimental-sea-config"}) {
    if (starts_as_flag(word, name)) return true;
  }
  return false;
}

// Otherwise the word after it is the script, and what follows that is not Node's.
bool may_take_next_word(const char* flag) {
  if (*flag != '-' || strchr(flag, '=') != nullptr) return false;
  if (flag[1] != '-') return true;
  for (const char* name : {"require", "import", "loader", "experimental-loader", "conditions",
                           "eval", "print", "env-file", "title", "input-type", "disable-warning"}) {
    if (starts_as_flag(flag, name)) return true;
  }
  return false;
}

}  // namespace

bool has_clashing_flag(char* const* arguments, const char* node_options) {
  for (char* const* word = arguments + 1; *arguments != nullptr && *word != nullptr; ++word) {
    if (**word != '-' && !may_take_next_word(word[-1])) break;
    if (clashes(*word)) return true;
  }
  for (const char* at = node_options; at != nullptr && *at != '\0'; ++at) {
    const bool starts_word = at == node_options || at[-1] == ' ' || at[-1] == '"';
    if (starts_word && clashes(at)) return true;
  }
  return false;
}

}  // namespace hotline::runtime::node::agent
