/* How well a name that a user typed matches a function. This header is private to its folder. */
#pragma once

#include "binary/symbols/symbols.h"

enum name_match {
	MATCH_NONE,
	MATCH_MISSPELT,
	MATCH_SUBSTRING,
	MATCH_PLT_STUB,
	MATCH_WITHOUT_NAMESPACES,
	MATCH_WITHOUT_PARAMETERS,
	MATCH_EXACT
};

enum name_match name_match_of(const struct symbol *symbol, const char *typed);

/* Whether name_match_of() would give MATCH_EXACT. This is far quicker. */
bool name_matches_exactly(const struct symbol *symbol, const char *typed);

/* Returns the name's last identifier, which appears verbatim in a mangled name. Free the result. */
char *last_identifier(const char *typed);
