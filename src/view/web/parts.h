/*
 * The parts of the data of one event set, each of which adds itself to the event set's object.
 * They refer to each other by index, never by name. page/data.js describes the result.
 */
#pragma once

#include "analysis/workspace/models.h"
#include "view/web/document.h"
#include "view/web/functions.h"

/* The limits that keep a page small, for each event set. docs/browser.md repeats them. */
enum {
	MOST_WEB_ROWS = 500000,
	MOST_WEB_FRAMES = 1000000, /* of all stacks; shared outer frames count once */
	MOST_WEB_LISTINGS = 100,   /* of functions with samples of their own */
	MOST_WEB_CODE = 384 << 10, /* bytes in those functions */
	MOST_WEB_CALLERS = 50,	   /* listings of functions that transforms can make hot */
	MOST_WEB_CALLER_CODE = 48 << 10,
	MOST_WEB_TYPES = 100,
	MOST_WEB_MEMBERS = 2000 /* of one type; past this, only those with samples */
};

/* These hold for the whole page. */
enum {
	MOST_WEB_TIME_BYTES = 8 << 20, /* of lanes and weights; the event sets get equal parts */
	MOST_WEB_WAITS = 1000
};

/* A source line that calls inlined code. Samples count there once that code is hidden. */
struct call_line {
	struct {
		const char *path;
		s64 number;
	} key;
	struct source_line line;
};

struct listed_function {
	struct {
		const struct symbol *symbol;
	} key;
	struct hot_function function;
	bool fits;
	DICT(struct call_line) call_lines;
};

struct listed_type {
	struct {
		u64 layout;
		const char *object;
	} key;
	const struct hot_type *hot;
	id_vector locations; /* in the order of their touches */
};

struct web_lanes;

/* One key of the table, with the values that it takes in the samples. */
struct web_key {
	struct dimension dimension;
	struct interner texts; /* of its column */
};

/* What the parts share. A comparison has no workspace, keys, listings or types here. */
struct web_models {
	const struct profile *profile;
	const struct query *query;
	const struct event_set *event_set;
	struct web_functions *functions;
	struct sample_tree tree;
	u32 most_frames;       /* of the tree; 0 for MOST_WEB_FRAMES */
	const char *recording; /* its name, if the page has several */

	struct workspace *workspace;
	struct table_source source;
	VECTOR(struct web_key) keys;
	DICT(struct listed_function) listings;
	DICT(struct listed_type) types;
	u32 *touch_of; /* by location: 1 more than the index of its access to a type, or 0 */
	struct web_lanes *lanes; /* between web_gather_lanes() and web_add_timeline() */

	json_t *groups;		/* until web_add_samples() takes them */
	struct interner frames; /* each a struct web_frame */
	u32 *frame_of;		/* by location; CUT_FRAME until web_frame_of() is asked */
	id_vector scratch;	/* room for two frames */
};

/*
 * A report's parts are made in three stages, and those of one stage can be made side by side. Those
 * marked "any thread" use no model of the workspace. report_data.c runs them.
 *
 * The first stage chooses what the page holds.
 */
void web_gather_lanes(struct web_models *models); /* any thread */
void web_choose_types(struct web_models *models, json_t *event_set);
void web_choose_listings(struct web_models *models,
			 json_t *event_set); /* after the tree's survey */

/* The second gives an index to all that the parts refer to, and grows the tree of stacks. */
void web_gather_stacks(struct web_models *models); /* any thread */
void web_add_table(struct web_models *models, id_vector *row_locations, json_t *event_set);
void web_add_row_frames(struct web_models *models, const id_vector *row_locations,
			json_t *event_set); /* after both */

/* The third adds no function, frame or value of a key. */
void web_add_samples(struct web_models *models, json_t *event_set); /* any thread */
void web_add_timeline(struct web_models *models,
		      json_t *event_set); /* any thread; after the samples */
void web_add_query(struct web_models *models, json_t *event_set); /* any thread */
void web_add_types(const struct web_models *models, json_t *event_set);
void web_add_advice(const struct web_models *models, json_t *event_set);

/* The other workers make the listings between these two calls. */
struct web_code *web_start_code(const struct web_models *models);
void web_finish_code(struct web_code *code, json_t *event_set);

/* Adds the longest waits, if there are any, to the page's own object. */
void web_add_waits(struct workspace *workspace, struct web_functions *functions, json_t *page);

/* The caller has filled in the members before `keys`. */
void web_models_init(struct web_models *models);
void web_models_deinit(struct web_models *models);

/* The index of the page's frame for a location. The first call for the location adds it. */
u32 web_frame_of(struct web_models *models, u32 location);

/* An order of locations that does not depend on the workers. */
int web_compare_locations(const struct typing *typing, u32 a, u32 b);

/* The site of the function that is not inlined, at the location's address. */
struct site web_call_site(const struct profile *profile, u32 location);

/* The index of the listing of a function that is not inlined, or NO_ID. */
u32 web_listing_of(const struct web_models *models, const struct symbol *symbol);

/* Whether the key's value comes from a frame, as those of code and of the parent do. */
static inline bool web_key_is_of_frame(const struct key *key)
{
	return key->of_code || string_equals(key->name, "parent");
}

/* The id of the value that a key has for a subject, which gets its profile and style here. */
u32 web_key_value(const struct web_models *models, struct web_key *key, struct subject subject);

/* Says what --percent-limit hides of a table, if anything. */
void web_add_percent_limit(json_t *event_set, double limit);
