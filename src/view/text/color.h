/* Terminal colours, named by what they mean. */
#pragma once

#include "base/text.h"

/* Adds the colour for a percentage of this size, if it has one, and tells whether it did. */
static inline bool color_begin_share(struct text *text, double percent)
{
	const char *hot = "\033[31m", *warm = "\033[32m";

	if (percent <= 0.5)
		return false;
	text_add(text, percent >= 5 ? hot : warm);
	return true;
}

static inline void color_end(struct text *text)
{
	text_add(text, "\033[m");
}
