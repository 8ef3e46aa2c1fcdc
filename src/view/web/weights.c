#include "view/web/weights.h"

/* Neighbouring buckets that each have the same sums. Only a long wait makes more than one. */
struct cell {
	u32 bucket, span;
	u64 carried; /* waits that began in an earlier bucket, and are not among the samples */
	size_t sums; /* where its sums begin */
};

struct long_cell {
	struct {
		u32 bucket, span;
	} key;
	u32 cell; /* as in `cell_at` */
};

/* These tell which numbers follow a cell's count of samples. */
enum {
	CELL_HAS_PERIOD = 1, /* otherwise each sample has the period of one in the last cell */
	CELL_IS_CARRIED = 2,
	CELL_FLAGS = 4
};

enum {
	LEAVES_PER_PIECE = 2048,
	TIMES_AHEAD = 12,
	WORD_BITS = 64
};

/*
 * One worker packs each piece, and the page reads those of the stacks as one text. The wholes are
 * the first piece, since that takes longest.
 */
struct packing {
	const struct web_models *models;
	const struct timeline *timeline;
	struct text *pieces;
	size_t room;
	atomic_size_t size; /* of all pieces so far */
};

/* Adds up the cells of one *key* at a time: a leaf or an event, and below that a thread. */
struct packer {
	const struct sample_tree *tree;
	const struct timeline *timeline;
	VECTOR(struct cell) cells;
	VECTOR(u64) sums;
	u32 *cell_at;  /* by bucket: 1 more than the index of the cell of that bucket alone, or 0 */
	u64 *has_cell; /* a bit for each bucket, which finds those cells in their order */
	struct slice used_words; /* of `has_cell` */
	DICT(struct long_cell) long_cells;

	/* What the page has been told within this piece. */
	u64 last_key, sample_period;
	bool knows_period;
	struct text packed;
};

static const struct context_thread *thread_of(const struct sample_tree *tree,
					      const struct leaf_source *source)
{
	return &tally_context(&tree->selection.profile->tally, source->context)->thread;
}

static bool are_waits(const struct sample_tree *tree, const struct leaf_source *source)
{
	const struct events *events = session_events(tree->selection.profile->session);

	return events->all.items[thread_of(tree, source)->event].role == ROLE_OFF_CPU;
}

/* Several waits share an item only if they all lie within one step of the log. */
static u64 end_of(const struct timed *timed, bool is_wait)
{
	return saturating_add(timed->time,
			      is_wait && timed->samples == 1 ? MAX(timed->period, 1) : 1);
}

typedef void source_visitor(void *data, const struct leaf_source *source);

/* Visits the samples that shares are of. The tree has all that are shown. */
static void visit_counted(const struct web_models *models, u32 event, bool skips_shown,
			  source_visitor *visit, void *data)
{
	const struct selection *selection = models->source.selection;
	struct selection_reader reader = {
		selection, event, { 0, selection_length(selection, event) }, .skips_stacks = true
	};

	while (selection_read(&reader)) {
		for (const struct selected *one = reader.batch; one < reader.batch + reader.count;
		     one++) {
			struct totals totals = { 0 };

			selection_add_to_totals(selection, one, one->is_shown, &totals);
			if (!totals.samples || (skips_shown && one->is_shown))
				continue;

			struct leaf_source source = sample_tree_source_of(&models->tree, one);
			visit(data, &source);
		}
	}
}

struct span_search {
	const struct sample_tree *tree;
	struct time_piece span;
};

static void widen_span(void *data, const struct leaf_source *source)
{
	struct span_search *search = data;
	struct time_piece span = search->span;
	bool is_wait = are_waits(search->tree, source);

	for (const struct timed *timed = source->times; timed < source->times + source->time_count;
	     timed++) {
		if (timed_has_time(timed))
			span = (struct time_piece){ MIN(span.start, timed->time),
						    MAX(span.end, end_of(timed, is_wait)) };
	}
	search->span = span;
}

struct time_piece web_weights_span(const struct web_models *models)
{
	struct span_search search = { &models->tree, { UINT64_MAX, 0 } };

	vector_each (source, &models->tree.sources)
		widen_span(&search, source);
	vector_each (event, &models->event_set->events)
		visit_counted(models, *event, true, widen_span, &search);
	return search.span.end ? search.span : (struct time_piece){ 0 };
}

static void add_cell(struct packer *packer, u32 bucket, u32 span)
{
	size_t word = bucket / WORD_BITS;

	vector_push(&packer->cells, { bucket, span, .sums = packer->sums.count });
	vector_extend(&packer->sums, packer->tree->query->sums);
	if (span > 1)
		return;
	packer->has_cell[word] |= BIT(bucket % WORD_BITS);
	packer->used_words = (struct slice){ MIN(packer->used_words.start, word),
					     MAX(packer->used_words.end, word + 1) };
}

/* `part` has the samples and the period of each of the buckets. */
static inline void add_to_cell(struct packer *packer, u32 bucket, u32 span,
			       const struct leaf_source *part)
{
	u32 *place = span == 1 ? &packer->cell_at[bucket]
			       : &dict_add(&packer->long_cells, { bucket, span })->cell;

	if (!*place) {
		add_cell(packer, bucket, span);
		*place = packer->cells.count;
	}

	struct cell *cell = &packer->cells.items[*place - 1];
	cell->carried += !part->samples;
	sample_tree_add_sums(packer->tree, part, &packer->sums.items[cell->sums]);
}

/* What has no time goes into a bucket after the last, which is in no range. */
static void add_timed(struct packer *packer, struct leaf_source *part, const struct timed *timed,
		      bool is_wait)
{
	const struct timeline *timeline = packer->timeline;
	u32 first = timeline->bucket_count, last = first;

	if (timed_has_time(timed)) {
		first = timeline_bucket_of(timeline, timed->time);
		last = is_wait ? timeline_bucket_of(timeline, end_of(timed, is_wait) - 1) : first;
	}

	u64 head = first == last ? timed->period
				 : timeline_bucket_start(timeline, first + 1) - timed->time;
	part->samples = timed->samples;
	part->period = head;
	add_to_cell(packer, first, 1, part);
	if (first == last)
		return;

	u32 between = last - first - 1;
	part->samples = 0;
	part->period = timeline->bucket_length;
	if (between)
		add_to_cell(packer, first + 1, between, part);
	part->period = timed->period - head - between * timeline->bucket_length;
	add_to_cell(packer, last, 1, part);
}

static void add_source(void *data, const struct leaf_source *source)
{
	struct packer *packer = data;
	bool is_wait = are_waits(packer->tree, source);
	struct leaf_source part = *source;

	for (u32 i = 0; i < source->time_count; i++)
		add_timed(packer, &part, &source->times[i], is_wait);
}

/* `place` is as in `cell_at`. Buckets are written as their distance from `last_bucket`. */
static void pack_cell(struct packer *packer, u32 place, u32 *last_bucket)
{
	const struct cell *cell = &packer->cells.items[place - 1];
	const u64 *sums = &packer->sums.items[cell->sums];
	bool has_period = !packer->knows_period ||
			  sums[SUM_PERIOD] != sums[SUM_SAMPLES] * packer->sample_period;
	struct text *packed = &packer->packed;

	web_pack(packed, cell->bucket - *last_bucket);
	*last_bucket = cell->bucket;
	web_pack(packed, sums[SUM_SAMPLES] * CELL_FLAGS + (has_period ? CELL_HAS_PERIOD : 0) +
				 (cell->carried ? CELL_IS_CARRIED : 0));
	if (has_period) {
		web_pack(packed, sums[SUM_PERIOD]);
		packer->sample_period = sums[SUM_PERIOD] / MAX(sums[SUM_SAMPLES], 1);
		packer->knows_period = true;
	}
	if (cell->carried) {
		web_pack(packed, cell->carried);
		web_pack(packed, cell->span);
	}
	for (size_t i = COMMON_SUMS; i < packer->tree->query->sums; i++)
		web_pack(packed, sums[i]);
}

static int compare_long_cells(const void *left, const void *right, void *context)
{
	const struct long_cell *a = left, *b = right;

	return COMPARE(a->key.bucket, b->key.bucket) ?: COMPARE(a->key.span, b->key.span);
}

/* Packs the cells that have been added up, in the order of their buckets, and forgets them. */
static void pack_cells(struct packer *packer)
{
	const struct long_cell *long_cells = packer->long_cells.items;
	size_t long_count = packer->long_cells.count, next = 0;
	u32 last_bucket = 0;

	vector_sort(&packer->long_cells, compare_long_cells, NULL);
	web_pack(&packer->packed, packer->cells.count);
	for (size_t word = packer->used_words.start; word < packer->used_words.end; word++) {
		for (u64 *bits = &packer->has_cell[word]; *bits; *bits &= *bits - 1) {
			u32 bucket = word * WORD_BITS + __builtin_ctzll(*bits);

			while (next < long_count && long_cells[next].key.bucket < bucket)
				pack_cell(packer, long_cells[next++].cell, &last_bucket);
			pack_cell(packer, packer->cell_at[bucket], &last_bucket);
			packer->cell_at[bucket] = 0;
		}
	}
	while (next < long_count)
		pack_cell(packer, long_cells[next++].cell, &last_bucket);
	if (long_count)
		dict_deinit(&packer->long_cells);
	packer->cells.count = packer->sums.count = 0;
	packer->used_words = (struct slice){ SIZE_MAX, 0 };
}

/* Packs the key of the cells that have been added up, if there are any, and then the cells. */
static void pack_key(struct packer *packer, u64 key)
{
	bool has_other_thread = (u32)key != (u32)packer->last_key;

	if (!packer->cells.count)
		return;
	web_pack(&packer->packed, 2 * ((key >> 32) - (packer->last_key >> 32)) + has_other_thread);
	if (has_other_thread)
		web_pack(&packer->packed, (u32)key);
	packer->last_key = key;
	pack_cells(packer);
}

/* The position is in the tree's order. */
static u64 key_at(const struct sample_tree *tree, size_t leaf, size_t position)
{
	return (u64)leaf << 32 | (u32)thread_of(tree, sample_tree_source(tree, position))->tid;
}

static void pack_leaf(struct packer *packer, size_t leaf)
{
	const struct sample_tree *tree = packer->tree;
	size_t end = tree->leaf_starts.items[leaf + 1];

	for (size_t at = tree->leaf_starts.items[leaf]; at < end; at++) {
		u64 key = key_at(tree, leaf, at);

		prefetch_line(sample_tree_source(tree, MIN(at + TIMES_AHEAD, tree->order.count - 1))
				      ->times);
		add_source(packer, sample_tree_source(tree, at));
		if (at + 1 == end || key_at(tree, leaf, at + 1) != key)
			pack_key(packer, key);
	}
}

static void pack_leaves(struct packer *packer, const struct packing *packing, size_t piece)
{
	const struct sample_tree *tree = packer->tree;
	struct slice leaves = slice_at(piece, sample_tree_leaf_count(tree), LEAVES_PER_PIECE);

	if (leaves.start)
		packer->last_key =
			key_at(tree, leaves.start - 1, tree->leaf_starts.items[leaves.start] - 1);
	for (size_t leaf = leaves.start; leaf < leaves.end && packing->size <= packing->room;
	     leaf++)
		pack_leaf(packer, leaf);
}

static int compare_events(const void *left, const void *right, void *context)
{
	return COMPARE(*(const u32 *)left, *(const u32 *)right);
}

static void pack_wholes(struct packer *packer, const struct web_models *models)
{
	id_vector events = { 0 };

	vector_each (event, &models->event_set->events)
		vector_push(&events, *event);
	vector_sort(&events, compare_events, NULL);
	vector_each (event, &events) {
		visit_counted(models, *event, false, add_source, packer);
		pack_key(packer, (u64)*event << 32);
	}
	vector_deinit(&events);
}

static void pack_piece(void *data, size_t item, unsigned worker)
{
	struct packing *packing = data;
	u32 buckets = packing->timeline->bucket_count + 1;
	AUTO_FREE u32 *cell_at = NEW_ARRAY(u32, buckets);
	AUTO_FREE u64 *has_cell = NEW_ARRAY(u64, buckets / WORD_BITS + 1);
	struct packer packer = { &packing->models->tree,
				 packing->timeline,
				 .cell_at = cell_at,
				 has_cell,
				 { SIZE_MAX, 0 } };

	if (item)
		pack_leaves(&packer, packing, item - 1);
	else
		pack_wholes(&packer, packing->models);
	packing->size += packer.packed.count;
	packing->pieces[item] = packer.packed;
	vector_deinit(&packer.cells);
	vector_deinit(&packer.sums);
}

bool web_weights_add(const struct web_models *models, const struct timeline *timeline, size_t room,
		     json_t *data)
{
	size_t count = 1 + slice_count(sample_tree_leaf_count(&models->tree), LEAVES_PER_PIECE);
	AUTO_FREE struct text *pieces = NEW_ARRAY(struct text, count);
	struct packing packing = { models, timeline, pieces, room };

	pool_ask_favour(models->profile->session->pool, count, pack_piece, &packing);

	bool fits = packing.size <= room;
	if (fits) {
		json_put(data, "weights", web_packed_pieces(pieces + 1, count - 1));
		json_put(data, "wholes", web_packed(pieces));
	}
	for (size_t i = 0; i < count; i++)
		text_deinit(&pieces[i]);
	return fits;
}
