/* The small files of /sys and /proc. Paths are given as for printf(), and failures set errno. */
#pragma once

#include "base/arena.h"

enum {
	LARGEST_SYSTEM_FILE = 64 << 20
};

/* Without its last newline. NULL if it cannot be read. */
PRINTF_LIKE(2, 3) const char *system_read(struct arena *arena, const char *format, ...);

/* The number that a file begins with. */
PRINTF_LIKE(2, 3) s64 system_number(s64 otherwise, const char *format, ...);

/* The names in a folder in order, ending with NULL. A folder that cannot be read has none. */
PRINTF_LIKE(2, 3) const char **system_list(struct arena *arena, const char *format, ...);
