#include "base/shared_library.h"

#include <dlfcn.h>

namespace hotline {

Lookup<SharedLibrary> SharedLibrary::load(const std::string& file_name) {
  void* handle = dlopen(file_name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return Miss{dlerror()};
  return SharedLibrary(handle);
}

SharedLibrary SharedLibrary::this_program() { return SharedLibrary(dlopen(nullptr, RTLD_LAZY)); }

void* SharedLibrary::find_address(const char* name) const { return dlsym(handle_, name); }

}  // namespace hotline
