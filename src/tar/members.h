/* The insides of a tarball. This header is private to its folder. */
#pragma once

#include "base/arena.h"
#include "tar/tarball.h"

enum member_kind {
	MEMBER_FILE,
	MEMBER_FOLDER,
	MEMBER_LINK,
	MEMBER_HARD_LINK, /* which becomes a file once all members are known */
};

struct member {
	const char *name; /* plain */
	enum member_kind kind;
	const char *target; /* of a link: a plain name from the top, or "" for the top itself */
	int fd;		    /* one of the tarball's files */
	u64 offset, size;
	s64 modified;
};

struct tarball {
	const char *name;
	VECTOR(struct member) members;

	/* Large members that are not ELF files have a file each. All others share the first. */
	VECTOR(int) files;
	struct span shared; /* that first file, which is mapped once it is complete */
	struct arena arena;
};

/* Fills in the members, in the order of the file, and checks each for itself. */
struct error *tarball_unpack(struct tarball *tarball, int fd);
