/*
 * Adding to the cache of binaries that perch shares with perf. A build lies in CACHE/PATH/ID/, to
 * which CACHE/.build-id/ has a link. `kind` is the file's name there: elf, vdso or kallsyms.
 */
#pragma once

#include "perfdata/header.h"

bool build_cache_has(const char *cache, const struct build_id *id, const char *kind);

/* Makes a copy: a hard link would change when a compiler rewrote the original in place. */
struct error *build_cache_add(const char *cache, const struct recorded_build *build,
			      const char *kind, struct span contents);
