/*
 * A listing is one function's instructions, with all that is known about each. It is plain data for
 * views to draw. Any number of threads may build listings at the same time.
 */
#pragma once

#include "analysis/branches/blocks.h"
#include "analysis/code/costs.h"
#include "binary/dwarf/source_files.h"
#include "profile/typing.h"

/* What the listings of one profile have in common. */
struct annotator {
	const struct costs *costs;
	const struct blocks *blocks;
	struct disassembler disassembler;
	struct source_files *sources; /* NULL leaves out lines */
	const struct typing *typing;  /* NULL leaves out types */
};

/* How control flows through an instruction according to branch stacks, in percent. */
struct traffic {
	double entering;  /* of the runs that reach the next branch, those that enter here */
	double leaving;	  /* of the runs that reach this branch, those that take it */
	double predicted; /* of the taken branches, those that were predicted */
};

struct listing_row {
	const struct instruction *instruction;
	struct cost *costs;	     /* by series */
	struct symbol_offset target; /* what it branches or refers to */
	u32 jumps_to;		     /* a row, or NO_ID */
	u32 arrivals;		     /* how many jumps lead here */

	struct source_line line;
	const struct source_file *source; /* NULL if the line is not known */
	int first_new_line; /* source lines from here to `line` precede the row; 0 for none */

	const struct block *block; /* the block that ends at this instruction, or NULL */
	double ipc;		   /* of that block, or 0 */
	struct traffic traffic;
	const struct access *access; /* NULL if it is not known, or not asked for */
};

struct listing {
	const struct annotator *annotator;
	const struct hot_function *function;
	struct image *image;
	instruction_vector instructions;
	VECTOR(struct listing_row) rows;
	struct function_accesses accesses; /* empty if the typing has kept them */
	bool has_blocks;
	struct function_ipc ipc;
	int mnemonic_width;
	struct arena arena;
};

/* Fails if the function cannot be disassembled. Call listing_deinit() even after a failure. */
struct error *listing_init(struct listing *listing, const struct annotator *annotator,
			   const struct hot_function *function);
void listing_deinit(struct listing *listing);

/* Returns the row that contains a byte offset in the function, or the last row if it is beyond. */
u32 listing_row_at(const struct listing *listing, u64 offset);

static inline u64 listing_offset(const struct listing *listing, const struct listing_row *row)
{
	return row->instruction->address - listing->function->start.symbol->start;
}

static inline double listing_percent(const struct listing *listing, const struct cost *by_series,
				     size_t series, struct percent_type type)
{
	const struct cost *whole =
		type.is_global ? listing->annotator->costs->totals : listing->function->costs;

	return cost_percent(by_series[series],
			    whole[event_set_base_of(listing->annotator->costs->event_set, series)],
			    type);
}

/* A source line with the cost of all its instructions. */
struct line_cost {
	struct source_line line; /* with a NULL path for code that has no line */
	struct cost *costs;
	u32 hottest; /* the line's hottest listing row, or NO_ID */
};

typedef VECTOR(struct line_cost) line_cost_vector;

/*
 * Appends the source lines that have code, sorted by file and line number. With `at_calls`, inlined
 * code is charged to the line that calls it in this function, and the line of the function's
 * declaration is included.
 */
void listing_add_up_lines(struct listing *listing, bool at_calls, line_cost_vector *lines);

/* Returns the line in this function that calls a row's inlined code, or else the row's own line. */
struct source_line listing_calling_line(const struct listing *listing,
					const struct listing_row *row);

/* A line of the function's source, or a note between them, such as the name of a file. */
struct source_row {
	struct source_line line;
	const struct cost *costs; /* NULL if it has no code */
	u32 hottest;		  /* the line's hottest listing row, or NO_ID */
	const struct source_file *file;
	const char *note;
};

typedef VECTOR(struct source_row) source_row_vector;

/*
 * Appends the lines that have code, with inlined code charged to its call, and the lines between.
 */
void listing_list_source(struct listing *listing, source_row_vector *rows);
