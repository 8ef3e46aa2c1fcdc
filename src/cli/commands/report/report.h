/* What the parts of `perch report` share: the command, its text, and its JSON and CSV. */
#pragma once

#include "analysis/workspace/models.h"
#include "cli/commands/input.h"
#include "cli/commands/page.h"
#include "cli/commands/report_options.h"

struct time_options {
	u64 most_waits; /* 0 unless they are to be listed */
	bool shows_timeline, shows_heat_map;
	struct timeline_options timeline;
};

extern const struct option time_option_rows[];

struct report {
	struct invocation *invocation;
	struct report_options options;
	struct page_options page;
	struct time_options time;
	struct input input;
	bool browses;
	struct query query;
};

/* A command that is `report` with some options and defaults of its own. */
struct report_variant {
	/* These come before report's own rows, and so may take their letters. */
	struct option_table own_options;
	const struct option *letters; /* whose offsets are into struct report_options */

	/* These get the target of `own_options`. The second finds the input open. */
	void (*settle)(void *own, struct report *report);
	struct error *(*prepare)(void *own, struct report *report, bool *done);
};

/* `variant` is NULL for report itself. */
struct error *report_run(struct invocation *invocation, const struct report_variant *variant);

void report_print_keys(struct text *text);

/* For -D, --stats, --tasks and --mmaps. It reads the session, and needs no profile. */
struct error *report_text_records(struct report *report);

/* These print a loaded workspace, as text or in the format that was chosen. */
void report_text_print(struct report *report);
void report_data_print(struct report *report);

/* Refuses the options that the format has no place for. */
struct error *report_data_settle(struct report *report);

static inline bool report_is_of_time(const struct report *report)
{
	return report->time.most_waits || report->time.shows_timeline;
}

/* For --waits and --timeline. The second loads the workspace, and prints in any format. */
struct error *report_time_settle(struct report *report);
struct error *report_time_print(struct report *report);
