#pragma once

#include "runtime/runtime.h"

namespace hotline::runtime::jvm {

// For HotSpot, the JVM of OpenJDK. It only reads: docs/java.md has the method.
std::unique_ptr<Reader> make_reader();

}  // namespace hotline::runtime::jvm
