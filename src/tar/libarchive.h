/*
 * The functions of libarchive. It brings a dozen other libraries along and would slow every start,
 * so it is loaded only for an archive. This header is private to its folder.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

// clang-format off
#define LIBARCHIVE_FUNCTIONS(X) \
	X(error_string) \
	X(entry_new) X(entry_free) \
	X(entry_filetype) X(entry_hardlink) X(entry_mtime) X(entry_pathname) X(entry_size) \
	X(entry_symlink) \
	X(entry_copy_hardlink) X(entry_copy_pathname) X(entry_copy_symlink) X(entry_set_mode) \
	X(entry_set_mtime) X(entry_set_size) \
	X(read_new) X(read_free) X(read_support_format_tar) X(read_open) X(read_next_header) \
	X(read_data) \
	X(write_new) X(write_free) X(write_set_format_gnutar) X(write_add_filter) \
	X(write_set_bytes_in_last_block) X(write_open) X(write_header) X(write_data) X(write_close)
// clang-format on

#define LIBARCHIVE_POINTER(name) typeof (&archive_##name)(name);

struct libarchive {
	LIBARCHIVE_FUNCTIONS(LIBARCHIVE_POINTER)
};

/* The library stays loaded until the program ends. */
struct error *libarchive_load(struct libarchive *library);
