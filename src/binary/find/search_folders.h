/*
 * The folders of --search-dir. Files count in them at any depth and under any name, but only by
 * their build ids. The folders are listed at the first question. Any thread may ask.
 */
#pragma once

#include "base/build_id.h"
#include "base/vector.h"

struct folder_file {
	struct build_id id;
	u32 order; /* of the folders, and then of the paths */
	const char *path;
	bool lacks_code; /* as a separate debug file does */
};

/* The paths must outlive the result. */
struct search_folders *search_folders_create(const string_vector *paths);

/* Accepts NULL. */
void search_folders_destroy(struct search_folders *folders);

/* Accepts NULL, which has no paths. */
const string_vector *search_folders_paths(const struct search_folders *folders);

/* Returns how many files have this build id, and points `first` at them. */
size_t search_folders_find(struct search_folders *folders, const struct build_id *id,
			   const struct folder_file **first);
