/*
 * The samples of an event set with their stacks, for a view that applies further stack transforms
 * by itself, as the web page does.
 *
 * Filters of code judge a sample by where it counts after all transforms, so a further transform
 * can bring a hidden sample back. The tree therefore holds the samples as they are just before
 * those filters, and sample_tree_marks() says what the rest of the selection makes of each frame.
 *
 * It is built in two steps. sample_tree_survey() finds the locations and contexts in use. The
 * caller numbers them, giving one number to those that it need not tell apart, and
 * sample_tree_grow() adds up the samples by those numbers. Any one thread may take those steps.
 */
#pragma once

#include "analysis/query/query.h"
#include "analysis/select/event_set.h"

enum {
	SAMPLE_ROOT = 0, /* the node of the empty stack */
	CUT_FRAME = 0	 /* stands for the frames that the tree had no room for */
};

/* view/web/page/samples.js repeats these. */
enum frame_mark {
	MARK_INLINED = 1 << 0,
	MARK_NO_SYMBOL = 1 << 1,
	MARK_FILTERED = 1 << 2,	       /* samples that count here are hidden */
	MARK_UNRESOLVED = 1 << 3,      /* --hide-unresolved removes it */
	MARK_IGNORES_CALLEES = 1 << 4, /* it matches --ignore-callees */
	MARK_PARENT = 1 << 5,	       /* it matches --parent */
	MARK_NO_ROW = 1 << 6,	       /* the table hides its row */
	MARK_RETURN = 1 << 7,	       /* keeps a recursive call apart from the sampled frame */
};

struct sample_node {
	u32 frame, depth;
};

/*
 * Samples of one context. Those that have the same stack, count at the same frame, and are in one
 * group of contexts make up a *leaf*.
 */
struct leaf_source {
	u32 node, frame, group;
	u32 context, taken_at; /* as in struct selected */
	u32 time_count;	       /* 0 unless the profile has time logs */
	const struct timed *times;
	u64 samples, period;
};

/* It must not move. */
struct sample_tree {
	const struct query *query;
	const struct event_set *event_set;
	const struct selection_options *asked;
	struct selection_options options; /* as asked, without the steps that marks stand for */
	struct selection selection;
	bool *ignores_callees, *is_parent; /* by location, or NULL */

	/* These are filled by sample_tree_survey(). */
	u64 *samples_through; /* by location; a recursion counts for each of its frames */
	bool *has_context;

	/*
	 * These are filled by sample_tree_grow(). Nodes and leaves are in depth-first order, which
	 * does not depend on the workers. So the nodes after that of one leaf lead down to that of
	 * the next.
	 */
	VECTOR(struct sample_node) nodes;
	VECTOR(struct leaf_source) sources; /* in no order */
	id_vector order;	  /* the sources by leaf, and then by the id of their thread */
	id_vector leaf_starts;	  /* in `order`, with the end of the last leaf */
	u64 samples, cut_samples; /* all, and those whose stacks have CUT_FRAME */
};

/* The selection, the query and the event set must outlive the tree. */
void sample_tree_init(struct sample_tree *tree, const struct selection *selection,
		      const struct query *query, const struct event_set *event_set);
void sample_tree_deinit(struct sample_tree *tree);

void sample_tree_survey(struct sample_tree *tree);

/* A set of enum frame_mark. The site is that of the location, or the site of the call there. */
unsigned sample_tree_marks(const struct sample_tree *tree, u32 location, const struct site *site);

/*
 * `frame_of` goes by location and never gives CUT_FRAME, and `group_of` goes by context. If nodes
 * and leaves together exceed the budget, the stacks with the fewest samples have their inner frames
 * replaced by CUT_FRAME. No sample is lost, and each still counts where it did.
 */
void sample_tree_grow(struct sample_tree *tree, const u32 *frame_of, const u32 *group_of,
		      size_t budget);

static inline size_t sample_tree_leaf_count(const struct sample_tree *tree)
{
	return tree->leaf_starts.count - 1;
}

/* The source at a position of `order`. This prefetches a later one, for a caller that reads on. */
static inline const struct leaf_source *sample_tree_source(const struct sample_tree *tree,
							   size_t position)
{
	enum {
		SOURCES_AHEAD = 24
	};

	prefetch_object(&tree->sources.items[tree->order.items[MIN(position + SOURCES_AHEAD,
								   tree->order.count - 1)]]);
	return &tree->sources.items[tree->order.items[position]];
}

/* The leaf's first source, which has its node, frame and group. */
static inline const struct leaf_source *sample_tree_leaf(const struct sample_tree *tree,
							 size_t leaf)
{
	return sample_tree_source(tree, tree->leaf_starts.items[leaf]);
}

/* Fills `sums` with as many as the query has. */
void sample_tree_leaf_sums(const struct sample_tree *tree, size_t leaf, u64 *sums);

/* Adds the sums after the common ones. Only sample_tree_add_sums() calls it. */
void sample_tree_add_metrics(const struct sample_tree *tree, const struct leaf_source *source,
			     u64 *sums);

/* Adds the source's samples to sums such as a leaf has. */
static inline void sample_tree_add_sums(const struct sample_tree *tree,
					const struct leaf_source *source, u64 *sums)
{
	sums[SUM_SAMPLES] += source->samples;
	sums[SUM_PERIOD] += source->period;
	if (tree->query->sums > COMMON_SUMS)
		sample_tree_add_metrics(tree, source, sums);
}

/* A source for the samples that is in no leaf. */
struct leaf_source sample_tree_source_of(const struct sample_tree *tree,
					 const struct selected *samples);
