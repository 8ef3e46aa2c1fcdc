/* Every sample in time order, as `perf script` prints it. */
#pragma once

#include "analysis/select/sample_stream.h"
#include "base/output.h"
#include "binary/dwarf/source_files.h"

/* -F can choose the fields separately for each of these kinds of event. */
enum event_kind {
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_TRACEPOINT,
	KIND_RAW,
	KIND_BREAKPOINT,
	EVENT_KINDS
};

/* Sets of fields, a bit for each. All zeroes gives perf's usual ones. */
struct field_choice {
	bool is_replaced; /* the usual fields do not apply */
	u64 added, removed;
};

struct script_options {
	struct field_choice fields[EVENT_KINDS];
	struct name_set last_frames; /* functions at which stacks end */
	u64 most_frames, most_blocks;
	bool hide_stacks, nanoseconds, relative_time, delta_time, narrow, full_source_path,
		show_kernel_path, short_names, verbose;
	bool dumps_records; /* each before its own lines, if it has any */
};

/* Takes the value of one -F: "comm,tid", "+addr,-dso" or "trace:time,event". */
struct error *script_choose_fields(struct script_options *options, const char *list);

/* Adds the names of all fields, with spaces between them. */
void script_list_fields(struct text *text);

/* Runs the stream. The field `srccode` takes its text from `sources`. */
struct error *script_print(struct sample_stream *stream, struct source_files *sources,
			   const struct script_options *options, struct output *output);
