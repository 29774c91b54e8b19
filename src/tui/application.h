#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <typeindex>
#include <vector>

#include "base/notices.h"
#include "tui/background.h"
#include "tui/mailbox.h"
#include "tui/view.h"

namespace hotline::tui {

class Terminal;

// A stack of views on the terminal, with the notices and a status line beneath them. It sleeps
// until a key, a signal or new data arrives.
//
//   Application application(notices, verbose);
//   application.publish(snapshot);
//   application.open<SomeView>(arguments);
//   application.run();
class Application final : public EventLoop {
 public:
  Application(std::shared_ptr<const Notices> notices, bool verbose);
  ~Application() override;

  // Any thread.

  // Makes `data` the latest of its type, and has the views update.
  template <typename T>
  void publish(std::shared_ptr<const T> data) {
    post_latest(typeid(T), [this, data = std::move(data)] {
      published_[typeid(T)] = data;
      ++version_;
    });
  }
  void quit();

  // The screen's thread.

  // Takes over the terminal until the last view closes. Returns 0, or the signal that ended it
  // (SIGHUP if the terminal went away). Throws Error if there is no terminal that can show it.
  int run();

  // Null until one has been published.
  template <typename T>
  std::shared_ptr<const T> latest() const {
    const auto found = published_.find(typeid(T));
    return found == published_.end() ? nullptr : std::static_pointer_cast<const T>(found->second);
  }

  // A view's constructor takes the application first.
  template <typename SomeView, typename... Arguments>
  SomeView& open(Arguments&&... arguments) {
    auto view = std::make_unique<SomeView>(*this, std::forward<Arguments>(arguments)...);
    SomeView& opened = *view;
    layers_.push_back({std::move(view)});
    return opened;
  }
  // Closes the view on top, which lives until its action has returned.
  void close();

  // Shown in place of the hints until the next key.
  void say(std::string message) { status_ = {std::move(message), style::strong}; }
  void warn(std::string message) { status_ = {std::move(message), style::warning}; }

  // Shown beneath every view, until it is replaced.
  void set_banner(Line banner) { banner_ = std::move(banner); }

  // For the action of a binding: its key, and where the mouse last was.
  Key last_key() const { return last_key_; }
  Point pointer() const { return pointer_; }

  // The steps that run() repeats, which need no terminal.
  void press(Key key, Point pointer = {});
  // Takes in what was posted, and gives work that has just started a moment to finish, so that a
  // quick result is drawn once and not twice.
  void catch_up();
  void draw(Grid& grid);

 private:
  struct Layer {
    std::unique_ptr<View> view;
    u64 version = 0;
  };

  bool is_sampling_heavy() const override;
  size_t lowest_visible_layer() const;
  void run_posted_tasks();
  void reporting_errors(const std::function<void()>& action);
  void bind_common_keys();

  std::shared_ptr<const Notices> notices_;
  bool verbose_;
  Terminal* terminal_ = nullptr;
  std::vector<Binding> common_keys_;
  std::map<std::type_index, std::shared_ptr<const void>> published_;
  u64 version_ = 1;
  Span status_;
  Line banner_;
  Key last_key_ = 0;
  Point pointer_;
  std::vector<Layer> layers_;
  std::vector<std::unique_ptr<View>> closed_;
};

}  // namespace hotline::tui
