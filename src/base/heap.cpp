#include "base/heap.h"

#include <malloc.h>

namespace hotline {

// Left alone, glibc raises this threshold to the size of each larger block that is freed.
void return_large_blocks_when_freed() { mallopt(M_MMAP_THRESHOLD, 2 << 20); }

}  // namespace hotline
