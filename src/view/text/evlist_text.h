/* The text of `perch evlist`. */
#pragma once

#include "perfdata/header.h"

struct evlist_style {
	bool rates, attributes, trace_fields;
	bool groups; /* which goes with none of the others */
};

void evlist_print(const struct header *header, const struct evlist_style *style, struct text *text);
