/* The declarations of members in C, C++, Rust and Go. This header is private to its folder. */
#pragma once

#include "base/dict.h"
#include "base/text.h"
#include "datatype/model/declaration.h"

enum {
	SOURCE_INDENT = 4
};

/* Set the first two members, and zero the rest. */
struct declarator_writer {
	const struct declaration *declaration;
	bool is_brief;				 /* bodies are left out */
	DICT(struct { uintptr_t key; }) defined; /* the types whose bodies have been written */
	int indent, depth;
	size_t steps;
};

/* Without the sign that ends it. A body within it takes several lines. */
void write_member(struct declarator_writer *writer, const struct declared_member *member,
		  struct text *text);

/* Whole lines, if the member needs any before it: a label of C++, or a zero-width bit-field. */
void write_before_member(struct declarator_writer *writer, const struct declared_member *member,
			 enum visibility *current, struct text *text);

/* What follows the closing brace of a struct in C or C++. */
void write_attributes(const struct type_syntax *whole, struct text *text);

/* The name of a type as the struct's own source would have it. */
void write_type_name(const struct declaration *declaration, const char *name, struct text *text);

/* Whether a struct states more alignment than its members give it. */
bool states_own_alignment(const struct type_syntax *whole);
