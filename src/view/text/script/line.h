/* What the parts of `perch script` share for one record. This header is private to its folder. */
#pragma once

#include "analysis/branches/branch_counters.h"
#include "session/decoded_runs.h"
#include "view/format/record_text.h"
#include "view/text/script/frame_cache.h"
#include "view/text/script/script.h"

/* In the order in which they are printed. */
enum script_field {
	FIELD_COMM,
	FIELD_PID,
	FIELD_TID,
	FIELD_CPU,
	FIELD_MISC,
	FIELD_TOD,
	FIELD_TIME,
	FIELD_PERIOD, /* the first that a side-band record does not have */
	FIELD_EVENT,
	FIELD_TRACE,
	FIELD_ADDR,
	FIELD_DATA_SRC,
	FIELD_WEIGHT,
	FIELD_INS_LAT,
	FIELD_RETIRE_LAT,
	FIELD_CGROUP,
	FIELD_IP,
	FIELD_SYM,
	FIELD_SYMOFF,
	FIELD_DSO,
	FIELD_DSOFF,
	FIELD_SRCLINE,
	FIELD_IREGS,
	FIELD_UREGS,
	FIELD_BRSTACK,
	FIELD_BRSTACKSYM,
	FIELD_BRSTACKOFF,
	FIELD_INSNLEN,
	FIELD_INSN,
	FIELD_DISASM,
	FIELD_BRSTACKINSN,
	FIELD_BRSTACKINSNLEN,
	FIELD_BRSTACKDISASM,
	FIELD_BRCNTR,
	FIELD_PHYS_ADDR,
	FIELD_DATA_PAGE_SIZE,
	FIELD_CODE_PAGE_SIZE,
	FIELD_SRCCODE,
	SCRIPT_FIELDS,
};

#define EXECUTED_FIELDS                                                                            \
	(BIT(FIELD_BRSTACKINSN) | BIT(FIELD_BRSTACKINSNLEN) | BIT(FIELD_BRSTACKDISASM) |           \
	 BIT(FIELD_BRCNTR))

struct last_source {
	s32 key; /* the thread */
	int number;
	const struct source_file *file;
};

/*
 * What holds for the whole listing. Workers only read it, except in a listing with relative times
 * or source code, which is printed one slice at a time for that reason.
 */
struct script_plan {
	const struct session *session;
	struct sample_stream *stream;
	const struct script_options *options;
	VECTOR(u64) fields; /* by event */
	int event_width;
	bool shows_stacks;
	u64 time_origin;
	struct branch_counters counters;
	struct source_files *sources;
	struct frame_cache *frame_cache;
	DICT(struct last_source) last_sources;
};

/*
 * The stack that a worker printed last. The next stack usually has the same outer frames, and
 * repeats their text. That text consists of *passages*, each with frames that one stack has
 * printed.
 */
struct printed_stack {
	u64 fields;
	u32 space, kernel_space;
	size_t count; /* set it to 0 when the text is gone */
	struct printed_frame {
		struct slice text;     /* from this frame to the end of its passage */
		size_t beyond_passage; /* how many frames lie further out than that passage */
	} frames[MOST_FRAMES];	       /* outermost first */
};

struct frame_lookup {
	struct frame_name name;
	frame_slot *slot;
};

/* Some adjacent fields, as a worker printed them last. */
struct printed_fields {
	struct field_values {
		u64 event, first, second;
	} values;	    /* all that their text depends on */
	size_t start, size; /* in the text; set the size to 0 when that is gone */
};

/* One worker's state. */
struct line {
	struct script_plan *plan;
	struct rope *rope;
	struct text *text;	  /* the rope's */
	struct sample_cursor *at; /* the sample or side-band record to print */
	u64 fields;
	struct decoded_runs runs;

	unsigned worker;
	struct text scratch;
	site_vector inlined;
	struct stack_frame buffers[2][MOST_FRAMES]; /* for this stack and the one before it */
	struct last_stack stack;		    /* zero it when its sample is gone */
	size_t depth;				    /* how many of its frames are shown */
	size_t shared;				  /* how many of those the last stack showed too */
	struct frame_lookup lookups[MOST_FRAMES]; /* of the frames that are not shared */
	struct printed_fields printed_thread, printed_event;
	struct printed_stack printed;
};

struct field_description {
	const char *name;

	/* NULL if another field prints this one. A function that neighbours share is called once.
	 */
	void (*print)(struct line *line);
	u64 needs; /* the event must record one of these sample_type bits */
};

extern const struct field_description script_fields[SCRIPT_FIELDS];

static inline bool line_has(const struct line *line, enum script_field field)
{
	return line->fields & BIT(field);
}

/* The fields that an event prints. Fails if the user asked for one that no event records. */
struct error *fields_for_event(const struct script_plan *plan, const struct event *event,
			       u64 *fields);

/* Prints the fields before FIELD_PERIOD, which every record has. */
void line_print_heading(struct line *line);

/* Prints the other fields. */
void line_print_sample(struct line *line);

/*
 * Reads the sample's stack, and starts to fetch its text. Call this before line_print_code(), and
 * early, so that the text arrives while other fields are printed.
 */
void line_prepare_code(struct line *line);

/* The sampled address, or the whole stack, with the fields that describe addresses. */
void line_print_code(struct line *line);

/* Adds the symbol and the object, as far as the line has those fields. */
void line_describe_site(const struct line *line, const struct site *site, struct text *text);

void line_describe_object(const struct line *line, const struct site *site, struct text *text);

/* An address of a branch, which comes without a mode. */
static inline struct site line_site_of_branch(const struct line *line, u64 address)
{
	return site_of(line->plan->session, locator_locate_either(&line->at->locator, address),
		       line->plan->stream->detail);
}

void line_print_branches(struct line *line);
void line_print_instruction(struct line *line);
void line_print_executed(struct line *line);
void line_print_source(struct line *line);
