/*
 * The output of --format json and csv, which docs/formats.md describes. Both are made of the same
 * named values: JSON nests them, and CSV has a line for each innermost object. Programs read these
 * names, so add to them freely, but change one only with DOCUMENT_VERSION.
 */
#pragma once

#include "analysis/branches/blocks.h"
#include "analysis/diff/comparison.h"
#include "analysis/table/table.h"
#include "analysis/table/thread_table.h"
#include "analysis/time/timeline.h"
#include "analysis/time/waits.h"
#include "analysis/workspace/workspace.h"
#include "base/output.h"
#include "view/export/data_format.h"
#include "view/format/json.h"

enum {
	DOCUMENT_VERSION = 1
};

struct document {
	enum data_format format;
	struct output *output;
	struct pool *pool;
	json_t *columns;       /* of CSV, as for csv_write_header() */
	size_t tables;	       /* so far */
	json_t *thread_counts; /* which follow the tables, or NULL */
};

void document_init(struct document *document, enum data_format format, struct output *output,
		   struct pool *pool);

/* A document is one of these beginnings, then any tables of its kind, then document_end(). */
void document_begin_report(struct document *document, const struct workspace *workspace,
			   const struct query *query);
void document_add_table(struct document *document, const struct table *table);

/* Only JSON has a place for these. */
void document_add_thread_counts(struct document *document, const struct thread_table *table);

void document_begin_diff(struct document *document, const struct diff_run *runs, size_t count,
			 const struct comparison_options *options);
void document_add_comparison(struct document *document, const struct comparison *comparison);

/* These beginnings include the only table. */
void document_begin_blocks(struct document *document, const struct blocks *blocks,
			   const ranked_block_vector *ranked, const struct key_style *style);
void document_begin_waits(struct document *document, const struct waits *waits);
void document_begin_timeline(struct document *document, const struct timeline *timeline);
void document_begin_heat_map(struct document *document, const struct heat_map *map,
			     const struct timeline *timeline);

void document_end(struct document *document, const struct notices *notices);

/* The rest is for the kinds of document. */

/* The names of the session's recordings, as a list. */
json_t *document_recordings(const struct session *session);

/* Consumes both: the names of the recordings, and the columns. */
void document_begin(struct document *document, const char *kind, json_t *recordings,
		    json_t *columns);

/* Adds one object for JSON, or any number of lines for CSV. Any worker may call it. */
typedef void row_writer(const struct document *document, const void *data, size_t index,
			struct text *text);

/* Consumes `members`, which are those of the table beside its rows. */
void document_add_rows(struct document *document, json_t *members, size_t count, row_writer *write,
		       const void *data);

/* Puts a key's label, without padding, and its mode if it has one. NULL puts only their names. */
void document_put_key(json_t *object, const struct field *field, const char *label);

/* What an event's periods count. */
json_t *document_unit_of(const struct event *event);
