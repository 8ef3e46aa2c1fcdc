/* What it takes to run objdump for an architecture and to make sense of its text. */
#pragma once

#include "binary/code/instruction.h"

struct architecture {
	u16 machine;
	const char *objdump; /* Debian's name for the cross tool, or NULL */
	const char *comment; /* the characters that start one, after white space */
	const struct flow_rule *rules;
};

/* Never NULL: an unknown architecture has no branches. */
const struct architecture *architecture_find(u16 machine);

/* For these, `text` is as in struct instruction. */
const char *architecture_skip_prefixes(const char *text);
enum flow architecture_flow(const struct architecture *architecture, const char *text);
