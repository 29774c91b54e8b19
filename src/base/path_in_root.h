#pragma once

#include <string>

#include "base/file.h"

namespace hotline {

// An O_PATH handle of `path`, with it and every symlink on it resolved as if the folder `root` were
// "/". A failure leaves its cause in errno.
Descriptor reach_in_root(const Descriptor& root, const std::string& path);

// The same without openat2, which Linux has had only since 5.6.
Descriptor walk_in_root(const Descriptor& root, const std::string& path);

bool kernel_has_openat2();

}  // namespace hotline
