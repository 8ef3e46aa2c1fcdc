/* What the two halves of `perch annotate` share: the one for code, and the one for data. */
#pragma once

#include "cli/annotate_options.h"
#include "cli/input.h"

struct annotation {
	struct invocation *invocation;
	struct annotate_options options;
	struct input input;
	struct profile profile;
	struct sections sections;
	VECTOR(struct costs) costs; /* by section */
	struct typing typing;
};

struct error *annotate_code(struct annotation *annotation);
struct error *annotate_data(struct annotation *annotation);
