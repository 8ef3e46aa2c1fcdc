/* What `perch advise` prints. */
#pragma once

#include "analysis/advice/advice.h"
#include "base/text.h"

struct advice_style {
	int width;	  /* to which sentences are wrapped */
	bool short_names; /* of types and functions */
	bool is_full;	  /* a struct without a proposal has its figures and remarks too */
};

/* The parts, in their order. The heading ends with the verdict. */
void advice_print_heading(const struct advice_list *list, const struct advice *advice,
			  const struct advice_style *style, struct text *text);
void advice_print_details(const struct advice_list *list, const struct advice *advice,
			  const struct advice_style *style, struct text *text);

/* The command that compares a recording with a later one. */
void advice_format_measurement(const char *recording, struct text *text);
void advice_print_measurement(const char *recording, struct text *text);
