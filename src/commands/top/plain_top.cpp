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

PlainTop::PlainTop(const TopSetup& setup, PlainSettings settings,
                   std::shared_ptr<analysis::Annotator> annotator, text::ListingStyle listing_style,
                   bool read_keys)
    : setup_(setup),
      settings_(std::move(settings)),
      analyser_(std::make_shared<PlainPageAnalyser>(setup.query, std::move(annotator))),
      listing_style_(listing_style),
      terminal_(read_keys) {}

void PlainTop::show(profile::SharedTimedRun run) {
  terminal_.post_latest(typeid(profile::Snapshot), [this, snapshot = run->snapshot] {
    snapshot_ = snapshot;
    analyse();
  });
}

void PlainTop::show_last(profile::SharedTimedRun run, std::string why) {
  terminal_.post([this, snapshot = run->snapshot, why = std::move(why)] {
    snapshot_ = snapshot;
    ending_ = why + (is_interactive() ? "; q quits" : "");
    analyse();
  });
}

void PlainTop::analyse() {
  terminal_.set_sampling_heavy(snapshot_->is_heavily_sampled());
  work_.run([analyser = analyser_, snapshot = snapshot_,
             settings = settings_] { return analyser->analyse(snapshot, settings); },
            [this, version = settings_version_](PlainPage page) {
              take(std::move(page), version == settings_version_);
            });
}

// A page is not current if a key has changed the settings since its analysis began.
void PlainTop::take(PlainPage page, bool is_current) {
  if (!is_current) return;
  terminal_.hold_scripted_keys(false);
  if (std::exchange(is_symbol_new_, false) && !settings_.annotated_symbol.empty() &&
      !page.is_symbol_active) {
    complaint_ = fmt::format("{} is not active: it has no samples now", settings_.annotated_symbol);
    settings_.annotated_symbol.clear();
    page.settings.annotated_symbol.clear();
  }
  is_last_page_ = ending_ && page.spots->snapshot == snapshot_;
  page_ = std::move(page);
  draw();
  if (is_last_page_ && !is_interactive()) terminal_.quit();
}

void PlainTop::run() {
  terminal_.run([this](char letter) { asking_ ? type(letter) : press(letter); },
                [this] { draw(); });
  if (!snapshot_) return;
  print(text::missing_names_note(
      analysis::find_missing_names(
          *snapshot_, {.filter = setup_.query.filter, .lines = setup_.query.needs_lines()}),
      setup_.verbose));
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
  if (is_last_page_ && !ending_->empty()) lines.push_back(*ending_);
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
  } else if (page_) {
    terminal_.show_page(plain_page_text(*page_, setup_, listing_style_, remarks()));
  } else if (const std::string text = remarks(); !text.empty()) {
    terminal_.show_page(text);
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
    return apply(*key, "");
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
    if (letter != escape_key && !trim(answer_).empty()) return apply(key, trim(answer_));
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
  ++settings_version_;
  is_symbol_new_ = is_symbol_new_ || key.letter == 's';
  // A person sees the question go at once, and the new page when it is ready.
  if (!snapshot_ || is_interactive()) draw();
  if (!snapshot_) return;
  terminal_.hold_scripted_keys(true);
  analyse();
}

}  // namespace hotline::commands
