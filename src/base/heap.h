/* The heap of a program that stays open, and builds large models again and again. */
#pragma once

/*
 * From now on, freed memory is kept for later allocations however large it is, instead of going
 * back to the kernel. The program then stays at its peak size, and has few page faults.
 */
void heap_keep_freed(void);
