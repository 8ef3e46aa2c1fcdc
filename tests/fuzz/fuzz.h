/* Each target is this one function, which libFuzzer calls, or else replay.c. */
#pragma once

#include "base/text.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

/* The input up to its first NUL, to be freed. */
static inline char *fuzz_string(const u8 *bytes, size_t size)
{
	return string_format("%.*s", (int)size, size ? (const char *)bytes : "");
}
