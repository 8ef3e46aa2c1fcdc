/*
 * Copies what a recording needs from a boot of the kernel: its kallsyms, the code of its functions
 * and its BTF. No other memory of the kernel is read, and only their owner can read the copies.
 */
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "base/text.h"
#include "binary/kernel/kernel_text.h"

struct boot_copy {
	const char *from; /* a folder as in binary/find/boot_files.h; NULL for the running kernel */
	const char *to;
	const char *cache; /* if not NULL, recordings share the large files through it */

	/* Tells whether a range of code has samples. If it is NULL, all functions are copied. */
	bool (*is_sampled)(const void *data, u64 start, u64 end);
	const void *data;
};

/* Says why the running kernel's code cannot be read, if that is so. */
struct error *boot_copy_check(void);

struct error *boot_copy_run(const struct boot_copy *copy);

/* Appends a kcore with the functions that `copy` chooses, and lists the modules among them. */
void boot_copy_format_code(const struct boot_copy *copy, const struct symbols *kallsyms,
			   struct kernel_text *text, struct text *file, struct interner *modules);
