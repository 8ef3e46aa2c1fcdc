/* A struct as source code, in the language that it was written in. */
#pragma once

#include "analysis/advice/advice.h"
#include "base/text.h"

/* The whole definition with the members as proposed, and with their offsets in comments. */
void source_print_proposal(const struct advice *advice, struct text *text);

/* One member on one line, without the bodies of its types and without the sign that ends it. */
void source_print_member(const struct declaration *declaration,
			 const struct declared_member *member, struct text *text);

/* A member's name, or else what it is, as in "(union)". */
void source_print_name(const struct declared_member *member, struct text *text);

/* Whether the struct is an instance of a template or of another generic type. */
bool source_is_instance(const struct declaration *declaration);
