/*
 * A struct as its source declares it. A data_type has only what it takes to name an access. A
 * declaration has what it takes to write the struct out again and to lay it out in another order:
 * qualifiers, prototypes, alignment and packing. It owns all that it points to.
 */
#pragma once

#include "base/arena.h"
#include "datatype/model/data_type.h"

enum source_language {
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_RUST,
	LANGUAGE_GO,
	LANGUAGE_OTHER
};

enum syntax_form {
	SYNTAX_NAME, /* a built-in type, a typedef, or a struct of which only the name is needed */
	SYNTAX_QUALIFIER,
	SYNTAX_POINTER,
	SYNTAX_ARRAY,
	SYNTAX_FUNCTION,
	SYNTAX_STRUCT,
	SYNTAX_UNION,
	SYNTAX_ENUM
};

enum qualifier {
	QUALIFIER_CONST = 1,
	QUALIFIER_VOLATILE = 2,
	QUALIFIER_RESTRICT = 4,
	QUALIFIER_ATOMIC = 8
};

enum member_role {
	ROLE_DATA,
	ROLE_BASE,
	ROLE_VTABLE
};

enum visibility {
	VISIBLE_PUBLIC,
	VISIBLE_PROTECTED,
	VISIBLE_PRIVATE
};

/* A member of a struct or union, a parameter of a function, or an enumerator. */
struct declared_member {
	const char *name;		/* NULL if it has none */
	const struct type_syntax *type; /* NULL for an enumerator, and for "..." */
	u64 position;			/* in bits; for an enumerator, its value */
	u64 stated_alignment;		/* by an attribute; 0 if it has none */
	u8 bits;			/* 0 unless it is a bit-field */
	u8 boundary; /* the size of the type of a zero-width bit-field before it, or 0 */
	enum member_role role;
	enum visibility visibility;
	bool is_packed, is_mutable, is_embedded; /* the last is Go's */
};

/* One step of a declarator. The steps never form a cycle, and all their names are printable. */
struct type_syntax {
	enum syntax_form form;
	const char *name; /* with its scopes; NULL if it has none */
	const char *word; /* the keyword of a tag, such as "class", or the sign of a pointer */
	const struct type_syntax *target; /* NULL for void; of a typedef, what it names */
	u64 size, alignment;		  /* 0 if they are not known */
	u64 length;			  /* of an array */
	unsigned qualifier;
	bool has_length; /* an array states one; a function has a prototype */
	bool is_open;	 /* it ends with an array that may run past its end */

	struct declared_member *members;
	u32 member_count;
	bool is_defined_in_place; /* its definition is a part of the declaration that is read */

	/* How the members of a struct or union are placed. See placement.h. */
	u64 stated_alignment;
	u8 packing;	    /* the most that a member is aligned to; 0 if there is no limit */
	u64 data_start;	    /* the bytes that its bases and its vtable pointer take */
	bool start_is_open; /* `data_start` is certain only for the present first member */
	bool is_irregular;  /* the rules of placement do not give its offsets */
};

struct declaration {
	enum source_language language;
	const struct type_syntax *whole;
	const char *alias; /* the typedef that names it, if it has no name of its own */
	const char *path;  /* NULL if it is not known */
	u32 line;
	bool omits_atomic; /* its debug info has no way to say _Atomic */
	bool is_of_system; /* it is from a system header or the language's standard library */

	/* The most members at its start that some other struct starts with too, and that struct. */
	u32 common_count;
	const char *common_with;
	bool is_in_union;

	struct arena arena;
};

/* The type must be an expanded struct. Any thread that holds no reader's lock may call this. */
void declaration_init(struct declaration *declaration, const struct data_type *type);
void declaration_deinit(struct declaration *declaration);

/* Looks through typedefs and qualifiers. */
static inline const struct type_syntax *syntax_meaning(const struct type_syntax *type)
{
	while ((type->form == SYNTAX_NAME || type->form == SYNTAX_QUALIFIER) && type->target)
		type = type->target;
	return type;
}

static inline bool syntax_has_members(const struct type_syntax *type)
{
	return type->form == SYNTAX_STRUCT || type->form == SYNTAX_UNION;
}

/* The number of bytes that a member has bits in, if it starts at the position. */
static inline u64 declared_size_at(const struct declared_member *member, u64 position)
{
	return member->bits ? (position % 8 + member->bits + 7) / 8 : member->type->size;
}
