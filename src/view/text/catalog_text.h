/* The output of `perch list`. */
#pragma once

#include "counting/catalog.h"

struct catalog_style {
	bool descriptions, encodings;
	bool as_json;
	bool only_names; /* on one line, for scripts */
};

void catalog_print(const struct catalog *catalog, const struct catalog_style *style,
		   struct text *text);
