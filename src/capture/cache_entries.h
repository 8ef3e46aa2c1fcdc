/*
 * Listing and removing the builds in the cache of build_cache.h. The cache may have come out of
 * somebody else's archive, so removal never follows a link.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct cache_entry {
	const char *id;	  /* in hexadecimal */
	const char *path; /* of the binary, or a name such as "[vdso]"; NULL if the link is not
			     perf's */
};

struct cache_entries {
	VECTOR(struct cache_entry) all; /* by id */
	struct arena arena;
};

/* Lists the builds that .build-id has links for. A cache that does not exist has none. */
void cache_entries_init(struct cache_entries *entries, const char *cache);
void cache_entries_deinit(struct cache_entries *entries);

/* Lists the builds that lie under one binary's path, whether or not their links lead there. */
void cache_entries_init_of_path(struct cache_entries *entries, const char *cache, const char *path);

/* The result has no id if the build has no link. The strings go into the arena. */
struct cache_entry cache_entry_find(const char *cache, const char *id, struct arena *arena);

/* Removes the build's folder, its link unless that leads elsewhere, and folders that get empty. */
struct error *cache_entry_remove(const char *cache, const struct cache_entry *entry);

/* Removes what has no link: the files kept for recordings, copies of kcore, and stray builds. */
struct error *cache_remove_unlinked(const char *cache);
