/* The options of all the commands that read a recording, and the workspace that they open. */
#pragma once

#include "analysis/workspace/workspace.h"
#include "cli/options/selection_options.h"
#include "cli/terminal/command.h"
#include "cli/terminal/progress_line.h"

/* It must not move once it has been prepared. */
struct input {
	/* The options fill these in, and the command adds to `opening` what is its own. */
	struct workspace_options opening;
	string_vector paths, search_folders;
	const char *symfs;
	u64 jobs;
	enum switch_state groups_unnamed;
	bool shows_header, only_header, full_header;

	bool adds_up;	   /* several recordings; otherwise, as in perf, the last one is read */
	bool is_graphical; /* the UI, the page or a flame graph, which group unnamed code unasked */

	struct progress_line progress;
	struct workspace workspace;
	struct arena arena;
};

extern const struct option input_options[]; /* into struct input */

/* Those of them that are about finding names. */
#define SYMBOL_OPTIONS                                                                             \
	"force symfs search-dir vmlinux kallsyms ignore-vmlinux demangle demangle-kernel jobs "    \
	"buildid.dir"

/* One more such option, for the commands that have rows or frames. */
extern const struct option grouping_options[];

struct input input_defaults(void);

/* Completes `opening`, but for its paths. */
struct error *input_prepare(struct input *input, struct invocation *invocation);

/* Prepares the input and opens its workspace. */
struct error *input_open(struct input *input, struct invocation *invocation);

/* Shows the progress from now on, unless the user has asked for quiet. */
void input_start_progress(struct input *input, const struct invocation *invocation);

/* Ends the progress line, starts the pager and prints the header if it was asked for. */
struct text *input_start_output(struct input *input, struct invocation *invocation);

/* May be called without input_open(), and after it has failed. */
void input_close(struct input *input);
