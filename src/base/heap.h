#pragma once

namespace hotline {

// From now on, each large block goes back to the system when it is freed. For a live view or an
// always-on run, which builds its tables anew again and again: malloc would keep them in each
// thread's arena, and come to hold twice the memory. A report ends soon, and is faster for reusing
// them.
void return_large_blocks_when_freed();

}  // namespace hotline
