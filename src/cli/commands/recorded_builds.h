/* The binaries of a recording, as buildid-list and buildid-cache show them. */
#pragma once

#include "analysis/workspace/workspace.h"

typedef VECTOR(struct recorded_build) build_vector;

/* Lists each build once, in the order of the paths. They last as long as the workspace. */
struct error *recorded_builds_list(struct workspace *workspace, bool only_sampled,
				   build_vector *builds);

void recorded_build_print(const struct recorded_build *build, struct text *text);
