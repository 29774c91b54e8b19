#include "base/version.h"

namespace hotline {

std::string_view version() { return HOTLINE_VERSION; }

}  // namespace hotline
