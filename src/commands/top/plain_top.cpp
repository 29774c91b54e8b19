#include "commands/top/plain_top.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "commands/console.h"
#include "text/missing_names_text.h"

namespace hotline::commands {
namespace {

constexpr char escape_key = '\x1b';
constexpr size_t most_notices_on_page = 3;

bool is_enter(char letter) { return letter == '\n' || letter == '\r'; }

}  // namespace

PlainTop::PlainTop(const TopSetup& setup, PlainSettings settings, PlainPage page, bool read_keys)
    : setup_(setup), settings_(std::move(settings)), page_(std::move(page)), terminal_(read_keys) {}

void PlainTop::show(profile::SharedSnapshot snapshot) {
  terminal_.post_latest(typeid(profile::Snapshot), [this, snapshot = std::move(snapshot)] {
    snapshot_ = snapshot;
    page_.load(snapshot_, settings_);
    draw();
  });
}

void PlainTop::show_last(profile::SharedSnapshot snapshot, std::string why) {
  terminal_.post([this, snapshot = std::move(snapshot), why = std::move(why)] {
    snapshot_ = snapshot;
    ending_ = why + (is_interactive() ? "; q quits" : "");
    page_.load(snapshot_, settings_);
    draw();
    if (!is_interactive()) terminal_.quit();
  });
}

void PlainTop::run() {
  terminal_.run([this](char letter) { asking_ ? type(letter) : press(letter); },
                [this] { draw(); });
  if (!snapshot_) return;
  print(text::missing_names_note(analysis::find_missing_names(
      *snapshot_, {.filter = setup_.query.filter, .lines = setup_.query.needs_lines()})));
}

// In a pipe, notices go to standard error, once each.
std::string PlainTop::remarks() {
  std::vector<std::string> lines;
  for (const Notice& notice : setup_.notices->list(setup_.verbose)) {
    if (PlainTerminal::size()) {
      if (setup_.verbose || lines.size() < most_notices_on_page) lines.push_back(notice.text);
    } else if (told_.insert(notice.text).second) {
      tell(notice);
    }
  }
  if (!complaint_.empty()) lines.push_back(complaint_);
  if (!ending_.empty()) lines.push_back(ending_);
  std::string text;
  for (const std::string& line : lines) text += printable(line) + '\n';
  return text;
}

void PlainTop::draw() {
  if (listing_keys_) {
    terminal_.show_page(plain_key_list(plain_keys(settings_, *setup_.run)));
    // Nobody is there to dismiss it.
    listing_keys_ = is_interactive();
  } else if (asking_ && is_interactive()) {
    terminal_.show_page(
        printable(fmt::format("{} [{}]: {}", asking_->question, asking_->value, answer_)));
  } else if (const std::string page = page_.text(settings_, remarks()); !page.empty()) {
    terminal_.show_page(page);
  }
}

void PlainTop::press(char letter) {
  const bool was_listing = std::exchange(listing_keys_, false);
  const std::vector<PlainKey> keys = plain_keys(settings_, *setup_.run);
  const auto key = std::ranges::find(keys, letter, &PlainKey::letter);
  complaint_.clear();
  if (letter == 'q' || letter == 'Q') {
    terminal_.quit();
    return;
  }
  if (key == keys.end()) {
    listing_keys_ = !was_listing && (is_interactive() || !is_enter(letter));
  } else if (key->question.empty()) {
    apply(*key, "");
  } else {
    asking_ = *key;
    answer_.clear();
    if (!is_interactive()) return;
  }
  draw();
}

void PlainTop::type(char letter) {
  if (is_enter(letter) || letter == escape_key) {
    const PlainKey key = *std::exchange(asking_, std::nullopt);
    if (letter != escape_key && !trim(answer_).empty()) apply(key, trim(answer_));
  } else if (letter != '\b' && letter != '\x7f') {
    answer_ += letter;
  } else if (!answer_.empty()) {
    answer_.pop_back();
  }
  if (!asking_ || is_interactive()) draw();
}

void PlainTop::apply(const PlainKey& key, std::string_view answer) {
  try {
    key.apply(answer);
  } catch (const Error& error) {
    complaint_ = error.message();
  }
  setup_.set_refresh(settings_.delay, settings_.zeroing);
  if (snapshot_) page_.load(snapshot_, settings_);
  if (key.letter == 's' && !page_.is_active(answer)) {
    complaint_ = fmt::format("{} is not active: it has no samples now", answer);
    settings_.annotated_symbol.clear();
  }
}

}  // namespace hotline::commands
