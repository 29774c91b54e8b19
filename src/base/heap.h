#pragma once

namespace hotline {

// From now on, each large block goes back to the system when it is freed. For a live view, which
// builds its tables anew at each refresh: malloc would keep them in each thread's arena, and come
// to hold twice the memory. A report ends soon, and is faster for reusing them.
void return_large_blocks_when_freed();

}  // namespace hotline
