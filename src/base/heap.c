#include "base/heap.h"

#include <malloc.h>

void heap_keep_freed(void)
{
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
}
