#include "tui/terminal.h"

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <string_view>
#include <utility>

#include <langinfo.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/string_tools.h"

// Its macros, such as move() and erase(), would break every C++ header that follows.
#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "base/window_size.h"

// It adds a terminfo database. The public way is $TERMINFO, which a profiled command would inherit.
extern "C" const char* _nc_tic_dir(const char* database);  // NOLINT: The name is ncurses's.

namespace hotline::tui {
namespace {

using namespace std::string_view_literals;

// Long enough for the rest of an arrow key's sequence, short enough that Esc feels instant.
constexpr int escape_delay_ms = 25;

// Some consoles claim sizes that ncurses's 16 bits cannot hold.
constexpr int most_columns = 2000;
constexpr int most_rows = 500;

// xterm's modes for reports of presses and drags, in decimal.
constexpr const char* mouse_on = "\x1b[?1002h\x1b[?1006h";
constexpr const char* mouse_off = "\x1b[?1006l\x1b[?1002l";

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// A server often lacks the entry for a new emulator, and a container any entry at all.
SCREEN* open_screen(FILE* device) {
  _nc_tic_dir(FALLBACK_TERMINFO);
  if (SCREEN* screen = newterm(nullptr, device, device)) return screen;
  const std::string type = environment_value("TERM");
  if (type.empty() || type == "dumb" || type == "unknown") return nullptr;
  return newterm("hotline-fallback", device, device);
}

// Without its delays, such as "$<2>", which are meant for ncurses and not for the terminal.
std::string capability(const char* name) {
  const char* entry = tigetstr(name);
  std::string sequence = entry ? entry : "";
  for (size_t delay = 0; (delay = sequence.find("$<")) != std::string::npos;) {
    sequence.erase(delay, std::min(sequence.find('>', delay), sequence.size()) + 1 - delay);
  }
  return sequence;
}

// Emulators disagree with their terminfo entries, and with each other, about these.
void accept_usual_key_sequences() {
  constexpr std::pair<const char*, int> sequences[] = {
      {"\x1b[A", KEY_UP},     {"\x1b[B", KEY_DOWN},   {"\x1b[C", KEY_RIGHT}, {"\x1b[D", KEY_LEFT},
      {"\x1b[H", KEY_HOME},   {"\x1bOH", KEY_HOME},   {"\x1b[1~", KEY_HOME}, {"\x1b[7~", KEY_HOME},
      {"\x1b[F", KEY_END},    {"\x1bOF", KEY_END},    {"\x1b[4~", KEY_END},  {"\x1b[8~", KEY_END},
      {"\x1b[5~", KEY_PPAGE}, {"\x1b[6~", KEY_NPAGE}, {"\x1b[Z", KEY_BTAB},
  };
  for (const auto& [sequence, code] : sequences) {
    if (key_defined(sequence) == 0) define_key(sequence, code);
  }
}

// After an Esc. ncurses hands over a sequence that it does not know byte by byte, and those would
// be taken for commands: F2 may send Esc O Q. Returns what follows the introducer.
std::optional<std::string> read_unknown_sequence() {
  const int introducer = wgetch(stdscr);
  if (introducer != '[' && introducer != 'O') {
    if (introducer != ERR) ungetch(introducer);
    return std::nullopt;
  }
  // Parameters, and then one final byte.
  std::string sequence;
  wtimeout(stdscr, escape_delay_ms);
  for (int byte = ' '; byte >= ' ' && byte < '@';) {
    byte = wgetch(stdscr);
    sequence += static_cast<char>(byte);
  }
  nodelay(stdscr, true);
  return sequence;
}

std::optional<Key> function_key(wint_t code) {
  constexpr std::pair<wint_t, Key> keys[] = {
      {KEY_UP, key::up},       {KEY_DOWN, key::down},     {KEY_LEFT, key::left},
      {KEY_RIGHT, key::right}, {KEY_PPAGE, key::page_up}, {KEY_NPAGE, key::page_down},
      {KEY_HOME, key::home},   {KEY_END, key::end},       {KEY_BTAB, key::back_tab},
      {KEY_ENTER, key::enter}, {KEY_F(1), key::f1},       {KEY_BACKSPACE, key::backspace},
  };
  for (const auto& [known, key] : keys) {
    if (known == code) return key;
  }
  return std::nullopt;
}

// xterm's palette is 8 colours, their bright forms, a 6x6x6 cube, and 24 greys.
int nearest_colour(Colour colour) {
  const int index = static_cast<int>(colour);
  // With 88 colours the cube is another, and with millions a number from 8 up is a shade of blue.
  if (index < 8 || COLORS == 256 || (index < 16 && COLORS >= 16 && COLORS < 256)) return index;
  if (index < 16) return index - 8;
  if (index >= 232) return index < 244 ? COLOR_BLACK : COLOR_WHITE;
  const int cube = index - 16;
  return (cube / 36 >= 3 ? COLOR_RED : 0) | (cube / 6 % 6 >= 3 ? COLOR_GREEN : 0) |
         (cube % 6 >= 3 ? COLOR_BLUE : 0);
}

}  // namespace

// The signals are taken before ncurses starts, or it would install handlers of its own, which
// redraw the screen from whatever thread they interrupt.
Terminal::Terminal() : device_(std::fopen("/dev/tty", "r+e"), std::fclose) {
  if (!device_) throw Error("there is no terminal to draw on", "use --stdio");
  TerminalRescue rescue{.descriptor = fileno(device_.get())};
  tcgetattr(rescue.descriptor, &rescue.modes);
  std::setlocale(LC_CTYPE, "");
  utf8_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";

  use_env(false);
  // A serial line does not know its size, and ncurses 6.5 would refuse a size of zero.
  use_tioctl(window_size_of(fileno(device_.get())).has_value());
  screen_ = open_screen(device_.get());
  if (!screen_ || capability("cup").empty()) {
    if (screen_) endwin();
    throw Error("cannot draw on a terminal of type '" + environment_value("TERM") + "'",
                "set TERM, for example to xterm, or use --stdio");
  }
  for (const char* name : {"sgr0", "cnorm", "rmkx", "rmcup"}) rescue.sequence += capability(name);
  // The Linux console and a VT100 would not understand, and their entries do not ask for it so.
  has_mouse_ = !capability("kmous").empty() && !environment_value("TERM").starts_with("linux");
  if (has_mouse_) rescue.sequence += mouse_off;
  signals_.rescue_on_crash(std::move(rescue));

  colours_ = environment_value("NO_COLOR").empty() && has_colors() && start_color() == OK &&
             use_default_colors() == OK;
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  accept_usual_key_sequences();
  keyok(KEY_MOUSE, false);
  nodelay(stdscr, true);
  set_escdelay(escape_delay_ms);
  typeahead(-1);
}

Terminal::~Terminal() {
  give_back();
  delscreen(screen_);
}

// After Ctrl-Z and `bg`, or `kill %1`. The kernel would stop a job that set the modes or read a
// key.
bool Terminal::is_in_background() const {
  const pid_t foreground = tcgetpgrp(fileno(device_.get()));
  return foreground > 0 && foreground != getpgrp();
}

void Terminal::give_back() const {
  if (is_in_background()) return;
  report_mouse(false);
  if (!isendwin()) endwin();
}

void Terminal::report_mouse(bool wanted) const {
  if (!has_mouse_ || std::exchange(is_mouse_reported_, wanted) == wanted) return;
  std::fputs(wanted ? mouse_on : mouse_off, device_.get());
  std::fflush(device_.get());
}

// "<0;12;5M" is a press of the left button in column 12 of row 5.
std::optional<Key> Terminal::mouse_key(std::string_view sequence) {
  constexpr std::pair<int, Key> buttons[] = {
      {0, key::click}, {32, key::drag}, {64, key::up}, {65, key::down}};
  if (!sequence.starts_with('<') || !sequence.ends_with('M')) return std::nullopt;
  const std::vector<std::string_view> numbers = split(sequence.substr(1, sequence.size() - 2), ';');
  if (numbers.size() != 3) return std::nullopt;
  pointer_ = {parse_number<u16>(numbers[1]).value_or(0) - 1,
              parse_number<u16>(numbers[2]).value_or(0) - 1};
  for (const auto& [button, key] : buttons) {
    if (parse_number<int>(numbers[0]) == button) return key;
  }
  return std::nullopt;
}

Grid Terminal::blank_grid() const { return {getmaxx(stdscr), getmaxy(stdscr)}; }

void Terminal::show(const Grid& grid) const {
  if (is_in_background()) return;
  std::optional<Style> current;
  werase(stdscr);
  for (int y = 0; y < grid.height(); ++y) {
    for (int x = 0; x < grid.width(); ++x) {
      const Cell& cell = grid.at(x, y);
      if (cell.text.empty() || (cell.text == " "sv && cell.style == Style())) continue;
      if (cell.style != std::exchange(current, cell.style)) apply(cell.style);
      wmove(stdscr, y, x);
      draw_cell(cell);
    }
  }
  wrefresh(stdscr);
  report_mouse(true);
}

void Terminal::draw_cell(const Cell& cell) const {
  if (cell.text.size() == 1) {
    waddch(stdscr, cell.text.front());
  } else if (utf8_) {
    waddstr(stdscr, cell.text.c_str());
  } else {
    waddstr(stdscr, std::string(display_width(cell.text), ascii_stand_in(cell.text)).c_str());
  }
}

void Terminal::apply(Style style) const {
  const bool reversed = style.reverse || (!colours_ && style.background != Colour::standard);
  const attr_t attributes = (style.bold ? A_BOLD : 0) | (style.dim ? A_DIM : 0) |
                            (reversed ? A_REVERSE : 0) | (style.underline ? A_UNDERLINE : 0);
  int pair = 0;
  if (colours_) {
    pair = alloc_pair(nearest_colour(style.foreground), nearest_colour(style.background));
  }
  wattr_set(stdscr, attributes, static_cast<short>(pair < 0 ? 0 : pair), nullptr);
}

std::optional<Key> Terminal::read_key() {
  handle_signals();
  while (ending_signal_ == 0 && !is_in_background()) {
    wint_t code = 0;
    const int kind = wget_wch(stdscr, &code);
    if (kind == ERR) break;
    if (const auto sequence =
            kind == OK && code == key::escape ? read_unknown_sequence() : std::nullopt) {
      if (const std::optional<Key> key = mouse_key(*sequence)) return key;
      continue;
    }
    if (kind == OK) return code == '\b' ? key::backspace : static_cast<Key>(code);
    if (const std::optional<Key> key = function_key(code)) return key;
  }
  return std::nullopt;
}

void Terminal::wait(int descriptor, std::optional<std::chrono::milliseconds> timeout) {
  if (ending_signal_ != 0) return;
  // `fg` sends no signal to a job that is running, so it has to look for itself.
  const bool in_background = is_in_background();
  if (in_background || isendwin()) timeout = std::chrono::milliseconds(200);
  pollfd sources[] = {
      {.fd = fileno(device_.get()), .events = in_background ? short{0} : short{POLLIN}},
      {.fd = signals_.descriptor(), .events = POLLIN},
      {.fd = descriptor, .events = POLLIN}};
  poll(sources, std::size(sources), timeout ? static_cast<int>(timeout->count()) : -1);
  if (sources[0].revents & (POLLHUP | POLLERR | POLLNVAL)) ending_signal_ = SIGHUP;
  if (in_background) resume();
  handle_signals();
}

void Terminal::repaint() {
  give_back();
  follow_size();
}

void Terminal::handle_signals() {
  while (const std::optional<int> number = signals_.next()) {
    if (number == SIGTSTP) {
      give_back();
      SignalWatch::stop_process();
    } else if (number == SIGCONT) {
      resume();
    } else if (number == SIGWINCH) {
      follow_size();
    } else {
      ending_signal_ = *number;
    }
  }
}

void Terminal::resume() const {
  if (is_in_background()) return;
  // SIGSTOP gives no warning, and the shell has since put back its own modes.
  if (!isendwin()) reset_prog_mode();
  follow_size();
}

void Terminal::follow_size() const {
  if (const std::optional<WindowSize> size = window_size_of(fileno(device_.get()))) {
    resize_term(std::min(static_cast<int>(size->rows), most_rows),
                std::min(static_cast<int>(size->columns), most_columns));
  }
  clearok(curscr, true);
}

}  // namespace hotline::tui
