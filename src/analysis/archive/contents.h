/*
 * What goes into the archive of a recording: the files that this machine has for its analysis. The
 * recording is untrusted, and it and its DWARF may name any file. So only what perch has accepted
 * as a binary, a list of symbols or source code is packed, and private files only with a reason.
 * One thread only.
 */
#pragma once

#include "binary/dwarf/source_files.h"
#include "profile/profile.h"
#include "tar/tarball_writer.h"

struct archive_options {
	bool has_sources;
	bool includes_private; /* files and addresses that nothing ties to the recording */
};

struct packed_file {
	struct tar_entry entry;
	const char *kind, *subject; /* for the user; NULL for a link */
	const u8 *bytes;	    /* or NULL for a file of the recording */
	int fd;
};

struct omitted_file {
	const char *kind, *subject, *reason;
};

/* The files point into the profile's images and its reader, which must outlive them. */
struct archive_contents {
	VECTOR(struct packed_file) files;
	VECTOR(struct omitted_file) omitted;
	bool is_private; /* some users may not read one of the files */
	struct arena arena;
};

/* What the profile must hold. */
struct profile_needs archive_needs(const struct header *header);

/* Call archive_contents_deinit() even after a failure. */
struct error *archive_contents_init(struct archive_contents *contents,
				    const struct profile *profile, struct source_files *sources,
				    const struct archive_options *options);
void archive_contents_deinit(struct archive_contents *contents);

struct error *archive_contents_write(const struct archive_contents *contents,
				     struct tarball_writer *writer, struct progress *progress);
