#include "binary/jit/known_runtimes.h"

#include <algorithm>

#include "base/file.h"

namespace hotline::binary {
namespace {

constexpr auto known_runtimes = std::to_array<KnownRuntime>({
    {"Node.js",
     {"node", "nodejs", "libnode"},
     "launch it with `hotline record -- node ...`, or start it with `node --perf-basic-prof "
     "--interpreted-frames-native-stack`"},
    {"Deno",
     {"deno"},
     "start it with `deno run --v8-flags=--perf-basic-prof,--interpreted-frames-native-stack`"},
    {"Chromium",
     {"chrome", "chromium", "chromium-browser", "electron"},
     "start it with `--no-sandbox --js-flags=--perf-basic-prof`, on pages that you trust"},
    {"Java",
     {"libjvm"},
     "run `jcmd PID Compiler.perfmap` before it exits, or start it with `java "
     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit`"},
    {".NET", {"libcoreclr"}, "start it with DOTNET_PerfMapEnabled=1 in its environment"},
    {"Erlang", {"beam"}, "start it with ERL_FLAGS='+JPperf true' in its environment"},
    {"Julia", {"julia", "libjulia"}, "start it with ENABLE_JITPROFILING=1 in its environment"},
    {"Wasmtime", {"wasmtime"}, "start it with `wasmtime run --profile=perfmap`"},
    {"LuaJIT",
     {"luajit", "libluajit"},
     "build LuaJIT with `make XCFLAGS=-DLUAJIT_USE_PERFTOOLS`",
     "`luajit -jp` shows those"},
    {"Ruby",
     {"ruby", "libruby"},
     "start it with `ruby --yjit-perf`, which needs Ruby 3.3",
     "rbspy shows those"},
    {"PHP",
     {"php", "php-fpm", "php-cgi", "libphp"},
     "start it with `php -d opcache.jit_debug=16`",
     "phpspy shows those"},
    {"Perl", {"perl", "libperl"}, "", "Devel::NYTProf shows those"},
    {"PyPy", {"pypy", "libpypy"}, "", "vmprof shows those"},
});

// "libruby-3.1.so.3.1" and "php-fpm8.2" become "libruby" and "php-fpm".
std::string_view without_version(std::string_view file) {
  file = file.substr(0, file.find_first_of(".0123456789"));
  return file.ends_with('-') ? file.substr(0, file.size() - 1) : file;
}

}  // namespace

const KnownRuntime* runtime_in_file(std::string_view path) {
  const std::string_view stem = without_version(base_name(path));
  if (stem.empty()) return nullptr;
  const auto* found = std::ranges::find_if(known_runtimes, [&](const KnownRuntime& runtime) {
    return std::ranges::count(runtime.files, stem) != 0;
  });
  return found != known_runtimes.end() ? found : nullptr;
}

}  // namespace hotline::binary
