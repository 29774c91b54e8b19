#include "tui/application.h"

#include <chrono>
#include <utility>

#include <poll.h>

#include "base/error.h"
#include "profile/snapshot.h"
#include "tui/help.h"
#include "tui/notice_list.h"
#include "tui/terminal.h"

namespace hotline::tui {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds patience_before_drawing{30};
// Slow work reports its progress in notices, which wake nobody.
constexpr milliseconds progress_interval{500};

}  // namespace

Application::Application(std::shared_ptr<const Notices> notices, bool verbose)
    : notices_(std::move(notices)), verbose_(verbose) {
  bind_common_keys();
}

Application::~Application() = default;

bool Application::is_sampling_heavy() const {
  const auto snapshot = latest<profile::Snapshot>();
  return snapshot && snapshot->is_heavily_sampled();
}

void Application::bind_common_keys() {
  const auto back = [this] {
    if (layers_.size() > 1) close();
  };
  const auto help = [this] { open_help(*this, *layers_.back().view, common_keys_); };
  const auto repaint = [this] {
    if (terminal_) terminal_->repaint();
  };
  common_keys_ = {
      {{'h', '?', key::f1}, "This help", help},
      {{'!'}, "List the notices", [this] { open_notices(*this, notices_->list(verbose_)); }},
      {{key::control('l')}, "Repaint the screen", repaint},
      {{key::escape, key::left}, "Go back", back},
      {{'q'}, "Go back, or quit from the first view", [this] { close(); }},
      {{'Q', key::control('c')}, "Quit", [this] { quit(); }},
  };
}

void Application::quit() {
  post([this] { layers_.clear(); });
}

void Application::close() {
  closed_.push_back(std::move(layers_.back().view));
  layers_.pop_back();
}

int Application::run() {
  Terminal terminal;
  terminal_ = &terminal;
  const auto forget = [](Terminal** pointer) { *pointer = nullptr; };
  const std::unique_ptr<Terminal*, decltype(forget)> lease(&terminal_, forget);
  for (catch_up(); !layers_.empty() && terminal.ending_signal() == 0; catch_up()) {
    // Keys typed ahead act on what the keys before them brought up, and are drawn only once.
    if (const std::optional<Key> key = terminal.read_key()) {
      press(*key, terminal.pointer());
      continue;
    }
    Grid grid = terminal.blank_grid();
    draw(grid);
    terminal.show(grid);
    terminal.wait(mailbox_->descriptor(),
                  is_working() ? std::optional(progress_interval) : std::nullopt);
  }
  return terminal.ending_signal();
}

void Application::press(Key key, Point pointer) {
  if (layers_.empty()) return;
  last_key_ = key;
  pointer_ = pointer;
  status_ = {};
  reporting_errors([&] {
    if (!layers_.back().view->handle(key)) dispatch(common_keys_, key);
  });
}

void Application::catch_up() {
  const auto deadline = std::chrono::steady_clock::now() + patience_before_drawing;
  while (true) {
    run_posted_tasks();
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    if (!job_started_ || !is_working() || left.count() <= 0) break;
    pollfd mail{.fd = mailbox_->descriptor(), .events = POLLIN};
    poll(&mail, 1, static_cast<int>(left.count()));
  }
  job_started_ = false;
}

void Application::run_posted_tasks() {
  closed_.clear();
  for (const Mailbox::Task& task : mailbox_->take()) reporting_errors(task);
  for (size_t index = lowest_visible_layer(); index < layers_.size(); ++index) {
    if (std::exchange(layers_[index].version, version_) == version_) continue;
    reporting_errors([&] { layers_[index].view->update(); });
  }
}

void Application::draw(Grid& grid) {
  if (layers_.empty()) return;
  const Canvas screen(grid);
  const std::vector<Notice> notices = notices_->list(verbose_);
  const int footer = screen.height() - 1;
  const int body_height = footer - (notices.empty() ? 0 : 1) - (banner_.empty() ? 0 : 1);
  for (size_t index = lowest_visible_layer(); index < layers_.size(); ++index) {
    layers_[index].view->draw(screen.part(0, 0, screen.width(), body_height));
  }
  screen.put(1, body_height, banner_);
  if (!notices.empty()) draw_notice_line(screen.row(footer - 1), notices);
  if (status_.text.empty()) {
    layers_.back().view->draw_footer(screen.row(footer));
    return;
  }
  // A long message grows upwards, because its end is the remedy.
  const std::vector<std::string> lines = wrap(status_.text, screen.width() - 2);
  int y = screen.height() - static_cast<int>(lines.size());
  screen.below(y).fill(" ");
  for (const std::string& line : lines) screen.put(1, y++, line, status_.style);
}

size_t Application::lowest_visible_layer() const {
  size_t index = layers_.empty() ? 0 : layers_.size() - 1;
  while (index > 0 && layers_[index].view->is_overlay()) --index;
  return index;
}

void Application::reporting_errors(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    warn(error.message());
  }
}

}  // namespace hotline::tui
