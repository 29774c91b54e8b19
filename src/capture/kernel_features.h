#pragma once

#include <vector>

#include "capture/abilities.h"
#include "capture/opening/permissions.h"

namespace hotline::capture {

// One entry for each system call or attribute that this kernel lacks or refuses, with what that
// costs; or a single entry that says that there is none.
std::vector<Ability> kernel_features(const Permissions& permissions);

}  // namespace hotline::capture
