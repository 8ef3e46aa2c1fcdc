/*
 * Sort keys. Samples share a row if they agree on every key. Adding a key takes one row in one of
 * the tables below and a function that formats it.
 */
#pragma once

#include "perfdata/tracing.h"
#include "profile/profile.h"

/* How the user wants values shown. */
struct key_style {
	bool verbose, full_source_path, nanoseconds, raw_trace;
	struct disassembler disassembler;
};

/*
 * The input to a key's functions. A key with `of_code` gets `site` but no `context` or `parent`;
 * any other key gets no `site`.
 */
struct subject {
	const struct profile *profile;
	const struct key_style *style;
	const struct site *site;
	const struct context *context;
	const struct site *parent; /* the frame that matched --parent, or NULL */
	const struct trace_field *trace_field;
	const struct blocks *blocks;	/* with FACET_BRANCHES */
	const struct typing *typing;	/* with NEEDS_TYPES */
	const struct source_line *line; /* of the site, if it has been found already */

	/* The row's sums, which are set only for format_row(). */
	u64 samples;
	const struct history_sums *history;
};

/* Makes a subject with which to apply a code key to a site other than the sampled one. */
#define SUBJECT_AT(subject, site)                                                                  \
	(&(struct subject){ (subject)->profile, (subject)->style, &(site) })

struct key_value {
	u64 number;
	u64 scope; /* 0 for a known value. Unknown values sort last, by number and then scope. */
};

enum key_order {
	BY_TEXT,
	BY_TEXT_AFTER_MODE,
	ASCENDING,
	DESCENDING
};

enum key_need {
	NEEDS_NOTHING,
	NEEDS_MEMORY_MODE,
	NEEDS_BRANCH_MODE,
	NEEDS_BRANCH_HISTORY,
	NEEDS_TYPES,
	NEEDS_WAITS
};

struct key {
	const char *name, *heading;
	void (*format)(const struct subject *subject, struct text *text);

	/* Equal values must give equal text. Without this function, the text is the value. */
	struct key_value (*identify)(const struct subject *subject);
	enum key_order order;

	enum detail detail; /* how far locations must be resolved */
	unsigned facets;    /* what the tally must keep */
	bool of_code;	    /* it depends on the instruction, and so differs for each caller */
	bool of_thread;	    /* it tells apart threads that have the same name */
	bool of_line;	    /* it depends on the source line, which is best found in advance */
	enum key_need needs;

	int least_width;
	/* optional; the default is the text's length. */
	int (*width)(const struct subject *subject);
	bool is_right_aligned, is_unpadded;

	/*
	 * Formats text that depends on the whole row and not only on the key's value. If
	 * `format_row_is_verbose` is set, this is used only with -v.
	 */
	void (*format_row)(const struct subject *subject, struct text *text);
	bool format_row_is_verbose;
};

/* Each table ends with a NULL name. */
extern const struct key task_keys[], code_keys[], memory_keys[], trace_keys[], branch_keys[],
	type_keys[], wait_keys[];

/* The key that `symbol` stands for in branch mode. */
extern const struct key branch_symbol_key;

/* The key behind every column that shows one field of a tracepoint. */
extern const struct key trace_field_key;

/* The functions of the code keys that other keys reuse. */
struct key_value key_identify_symbol(const struct subject *subject);
int key_object_width(const struct subject *subject);
void key_format_object(const struct subject *subject, struct text *text);
void key_format_symbol(const struct subject *subject, struct text *text);
void key_format_symbol_verbosely(const struct subject *subject, struct text *text);
void key_format_symbol_offset(const struct subject *subject, struct text *text);
void key_format_line(const struct subject *subject, struct text *text);
void key_format_no_ipc(const struct subject *subject, struct text *text);

/* Appends a mode and an address, such as "[.] 0x0000000000001234". */
void key_format_address(char mode, u64 address, struct text *text);

/* Such as "4K", or "N/A" for 0. */
void format_page_size(u64 size, struct text *text);

/* Whether the key is an empty column that only keeps the layout the same as perf's. */
static inline bool key_is_filler(const struct key *key)
{
	return string_equals(key->name, "ipc_null");
}

static inline struct key_value key_number(u64 number)
{
	return (struct key_value){ .number = number };
}
