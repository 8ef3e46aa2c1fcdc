/* The declarations of members in C, C++, Rust and Go. This header is private to its folder. */
#pragma once

#include "base/dict.h"
#include "base/text.h"
#include "datatype/model/declaration.h"

enum {
	SOURCE_INDENT = 4
};

/* Debug info has no lifetimes, so all references get this one. */
#define RUST_LIFETIME "'a"

/* A type that is defined within the struct. */
struct written_type {
	uintptr_t key;
	bool has_body;	/* its definition has been written */
	bool is_shared; /* it has no name, and yet several members have it */
};

/* Set the first two members, and zero the rest. */
struct declarator_writer {
	const struct declaration *declaration;
	bool is_brief; /* bodies are left out */
	DICT(struct written_type) types;
	bool tags_shared;
	int indent, depth;
	size_t steps;
};

/*
 * Starts again after all the members have been written once. The types that were found to be shared
 * now get a tag, since they would otherwise become different types.
 */
void declarator_writer_rewind(struct declarator_writer *writer);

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

/* Where the arguments start in the name of a generic struct's instance; NULL for any other. */
const char *own_arguments(const struct declaration *declaration);

/* Whether a struct states more alignment than its members give it. */
bool states_own_alignment(const struct type_syntax *whole);
