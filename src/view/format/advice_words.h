/* The sentences of an advice, which are the same in every view. */
#pragma once

#include "analysis/advice/advice.h"
#include "base/text.h"

/* Each kind of remark has a name for programs, and puts a paragraph or nothing in an empty text. */
struct remark_kind {
	const char *name;
	void (*format)(const struct advice *advice, struct text *text);
};

/* In the order in which they are shown. The last has no name. */
extern const struct remark_kind remark_kinds[];

/* One word, for programs. */
const char *verdict_name(enum verdict verdict);

/* What the proposal gains, or why there is none. */
void advice_format_verdict(const struct advice_list *list, const struct advice *advice,
			   struct text *text);

/* Whether the use has samples and cache lines to show. */
bool use_is_shown(const struct advice *advice, const struct joint_use *use);

/* Such as "orders.c:37", or nothing. */
void use_format_line(const struct joint_use *use, struct text *text);
