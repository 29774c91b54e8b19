#include "base/error.h"

#include <system_error>

namespace hotline {

std::string errno_text(int error_number) { return std::generic_category().message(error_number); }

}  // namespace hotline
