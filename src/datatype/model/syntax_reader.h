/*
 * What the readers of declarations from DWARF and from BTF share. The caller holds the lock of the
 * reader that made the type. This header is private to its folder.
 */
#pragma once

#include "datatype/model/declaration.h"
#include "datatype/model/type_origin.h"

struct known_syntax {
	struct {
		const void *entry;
		u64 is_deep;
	} key;
	const struct type_syntax *syntax;
};

/*
 * A type is read *deep* if its size and alignment are needed. Behind a pointer only its name is, so
 * a struct that points to itself makes no cycle.
 */
struct syntax_reader {
	struct declaration *declaration;
	const struct type_origin *origin;
	DICT(struct known_syntax) known;
	int depth;
	size_t steps;
	bool has_given_up; /* on a type that is too deep or too large to be real */
};

typedef VECTOR(struct declared_member) declared_vector;

/* Fills in a type from its description, which is a DIE or a record of BTF. */
typedef void syntax_filler(struct syntax_reader *reader, const void *description, bool is_deep,
			   struct type_syntax *type);

/* Reads a type only once for each `entry`, the address of its bytes. Never returns NULL. */
const struct type_syntax *syntax_read(struct syntax_reader *reader, const void *entry,
				      const void *description, bool is_deep, syntax_filler *fill);

/* Works out the size and the alignment of a type that has been filled in, and keeps a copy. */
const struct type_syntax *syntax_keep(struct syntax_reader *reader, struct type_syntax *type);

/* Counts a step of work, and returns false once there have been too many. */
bool syntax_may_go_on(struct syntax_reader *reader);

/* A printable copy of a name, or NULL if there is none. */
const char *syntax_name(struct syntax_reader *reader, const char *name);

/* Moves the members into the type. */
void syntax_take_members(struct syntax_reader *reader, struct type_syntax *type,
			 declared_vector *members);

static inline bool syntax_members_agree(const struct declared_member *a,
					const struct declared_member *b)
{
	return a->position == b->position && a->bits == b->bits && a->type->size == b->type->size;
}

/* Notes that another struct starts with `count` of the members of the one that is being read. */
void syntax_note_common_start(struct syntax_reader *reader, u32 count, const char *other);

void dwarf_declaration_read(struct syntax_reader *reader, u64 tag);
void btf_declaration_read(struct syntax_reader *reader, u64 tag);
