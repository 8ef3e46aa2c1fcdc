#include "view/web/weights.h"

#include "base/sort.h"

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
	u32 cell;
};

/* These tell which numbers follow a cell's count of samples. */
enum {
	CELL_HAS_PERIOD = 1, /* otherwise each sample has the period of one in the last cell */
	CELL_IS_CARRIED = 2,
	CELL_FLAGS = 4
};

enum {
	POSITIONS_PER_PIECE = 2048
};

/* Some tracks with whole keys, which one worker packs. The page reads the pieces as one text. */
struct piece {
	const track_vector *tracks;
	struct slice slice;
	struct text packed;
};

struct packing {
	const struct sample_tree *tree;
	const struct timeline *timeline;
	VECTOR(struct piece) pieces;
	size_t room;
	atomic_size_t size; /* of all pieces so far */
};

struct packer {
	const struct sample_tree *tree;
	const struct timeline *timeline;
	VECTOR(struct cell) cells; /* of one key */
	VECTOR(u64) sums;
	u32 *cell_at; /* finds the cells of one bucket, and `long_cells` the others */
	DICT(struct long_cell) long_cells;
	u64 sample_period;
	bool knows_period; /* the page has been told `sample_period` within this piece */
	struct text packed;
};

static const struct context_thread *thread_of(const struct sample_tree *tree,
					      const struct selected *samples)
{
	return &tally_context(&tree->selection.profile->tally, samples->context)->thread;
}

static bool are_waits(const struct sample_tree *tree, const struct selected *samples)
{
	const struct events *events = session_events(tree->selection.profile->session);

	return events->all.items[thread_of(tree, samples)->event].role == ROLE_OFF_CPU;
}

static bool has_time(const struct timed *timed)
{
	return timed->time && timed->time < FIRST_FAKE_TIME;
}

/* Several waits share an item only if they all lie within one step of the log. */
static u64 end_of(const struct timed *timed, bool is_wait)
{
	return saturating_add(timed->time,
			      is_wait && timed->samples == 1 ? MAX(timed->period, 1) : 1);
}

static void find_counted(struct web_weights *weights, const struct selection *selection, u32 event)
{
	struct selection_reader reader = {
		selection, event, { 0, selection_length(selection, event) }, .skips_stacks = true
	};

	while (selection_read(&reader)) {
		for (size_t i = 0; i < reader.count; i++) {
			struct totals totals = { 0 };

			selection_add_to_totals(selection, &reader.batch[i],
						reader.batch[i].is_shown, &totals);
			if (totals.samples)
				vector_push(&weights->counted, reader.batch[i]);
		}
	}
}

static void widen_span(struct web_weights *weights, const track_vector *tracks)
{
	struct time_piece *span = &weights->span;

	vector_each (track, tracks) {
		timed_list times = selected_times(&weights->tree->selection, track->samples);
		bool is_wait = are_waits(weights->tree, track->samples);

		vector_each (timed, &times) {
			if (has_time(timed))
				*span = (struct time_piece){
					MIN(span->start ?: UINT64_MAX, timed->time),
					MAX(span->end, end_of(timed, is_wait))
				};
		}
	}
}

void web_weights_init(struct web_weights *weights, const struct web_models *models)
{
	const struct sample_tree *tree = &models->tree;
	AUTO_FREE u64 *position_of = NEW_ARRAY(u64, tree->order.count + 1);

	*weights = (struct web_weights){ tree };
	for (size_t position = 0; position < tree->order.count; position++)
		position_of[tree->order.items[position]] = position;
	vector_each (source, &tree->sources)
		vector_push(&weights->of_stacks,
			    { position_of[source->leaf] << 32 |
				      (u32)thread_of(tree, &source->samples)->tid,
			      &source->samples });
	vector_each (event, &models->event_set->events)
		find_counted(weights, models->source.selection, *event);
	vector_each (samples, &weights->counted)
		vector_push(&weights->of_wholes,
			    { (u64)thread_of(tree, samples)->event << 32, samples });
	vector_sort_by(&weights->of_stacks, key);
	vector_sort_by(&weights->of_wholes, key);
	widen_span(weights, &weights->of_stacks);
	widen_span(weights, &weights->of_wholes);
}

void web_weights_deinit(struct web_weights *weights)
{
	vector_deinit(&weights->of_stacks);
	vector_deinit(&weights->of_wholes);
	vector_deinit(&weights->counted);
}

/* Returns the place for the index of a cell plus 1, which is 0 until there is such a cell. */
static u32 *place_of_cell(struct packer *packer, u32 bucket, u32 span)
{
	return span == 1 ? &packer->cell_at[bucket]
			 : &dict_add(&packer->long_cells, { bucket, span })->cell;
}

/* `part` has the samples and the period of each of the buckets. */
static void add_to_cell(struct packer *packer, u32 bucket, u32 span, const struct selected *part)
{
	u32 *place = place_of_cell(packer, bucket, span);

	if (!*place) {
		vector_push(&packer->cells, { bucket, span, .sums = packer->sums.count });
		vector_extend(&packer->sums, packer->tree->query->sums);
		*place = packer->cells.count;
	}

	struct cell *cell = &packer->cells.items[*place - 1];
	cell->carried += !part->samples;
	sample_tree_add_sums(packer->tree, part, &packer->sums.items[cell->sums]);
}

/* What has no time goes into a bucket after the last, which is in no range. */
static void add_timed(struct packer *packer, struct selected *part, const struct timed *timed,
		      bool is_wait)
{
	const struct timeline *timeline = packer->timeline;
	u32 first = timeline->bucket_count, last = first;

	if (has_time(timed)) {
		first = timeline_bucket_of(timeline, timed->time);
		last = timeline_bucket_of(timeline, end_of(timed, is_wait) - 1);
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

static int compare_cells(const void *left, const void *right, void *context)
{
	const struct cell *a = left, *b = right;

	return COMPARE(a->bucket, b->bucket) ?: COMPARE(a->span, b->span);
}

static void pack_cell(struct packer *packer, const struct cell *cell)
{
	const u64 *sums = &packer->sums.items[cell->sums];
	bool has_period = !packer->knows_period ||
			  sums[SUM_PERIOD] != sums[SUM_SAMPLES] * packer->sample_period;
	struct text *packed = &packer->packed;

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

/* Packs the cells that have been added up, and forgets them. */
static void pack_cells(struct packer *packer)
{
	u32 bucket = 0;

	vector_sort(&packer->cells, compare_cells, NULL);
	web_pack(&packer->packed, packer->cells.count);
	vector_each (cell, &packer->cells) {
		web_pack(&packer->packed, cell->bucket - bucket);
		pack_cell(packer, cell);
		bucket = cell->bucket;
		packer->cell_at[bucket] = 0;
	}
	dict_deinit(&packer->long_cells);
	packer->cells.count = packer->sums.count = 0;
}

static void pack_key(struct packer *packer, u64 key, u64 last_key)
{
	bool has_other_thread = (u32)key != (u32)last_key;

	web_pack(&packer->packed, 2 * ((key >> 32) - (last_key >> 32)) + has_other_thread);
	if (has_other_thread)
		web_pack(&packer->packed, (u32)key);
}

static void add_track(struct packer *packer, const struct track *track)
{
	timed_list times = selected_times(&packer->tree->selection, track->samples);
	bool is_wait = are_waits(packer->tree, track->samples);
	struct selected part = *track->samples;

	vector_each (timed, &times)
		add_timed(packer, &part, timed, is_wait);
}

static void pack_piece(void *data, size_t item, unsigned worker)
{
	struct packing *packing = data;
	struct piece *piece = &packing->pieces.items[item];
	const struct track *tracks = piece->tracks->items;
	AUTO_FREE u32 *cell_at = NEW_ARRAY(u32, packing->timeline->bucket_count + 1);
	struct packer packer = { packing->tree, packing->timeline, .cell_at = cell_at };

	for (size_t i = piece->slice.start;
	     i < piece->slice.end && packing->size <= packing->room;) {
		u64 key = tracks[i].key;

		pack_key(&packer, key, i ? tracks[i - 1].key : 0);
		for (; i < piece->slice.end && tracks[i].key == key; i++)
			add_track(&packer, &tracks[i]);
		pack_cells(&packer);
	}
	packing->size += packer.packed.count;
	piece->packed = packer.packed;
	vector_deinit(&packer.cells);
	vector_deinit(&packer.sums);
}

/* The number of tracks depends on the workers that counted them, so only keys decide the cuts. */
static void cut_pieces(struct packing *packing, const track_vector *tracks)
{
	for (size_t start = 0, end; start < tracks->count; start = end) {
		u64 limit = (tracks->items[start].key >> 32) + POSITIONS_PER_PIECE;

		end = vector_partition_point(tracks, track, track->key >> 32 < limit);
		vector_push(&packing->pieces, { tracks, { start, end } });
	}
}

static json_t *join_pieces(const struct packing *packing, const track_vector *tracks)
{
	AUTO_TEXT struct text packed = { 0 };

	vector_each (piece, &packing->pieces) {
		if (piece->tracks == tracks)
			text_bytes(&packed, piece->packed.items, piece->packed.count);
	}
	return web_text(&packed);
}

bool web_weights_add(const struct web_weights *weights, const struct timeline *timeline,
		     size_t room, json_t *data)
{
	struct packing packing = { weights->tree, timeline, .room = room };

	/* The wholes have few keys, so their pieces take longest and should start first. */
	cut_pieces(&packing, &weights->of_wholes);
	cut_pieces(&packing, &weights->of_stacks);
	pool_run(timeline->profile->session->pool, packing.pieces.count, pack_piece, &packing);

	bool fits = packing.size <= room;
	if (fits) {
		json_put(data, "weights", join_pieces(&packing, &weights->of_stacks));
		json_put(data, "wholes", join_pieces(&packing, &weights->of_wholes));
	}
	vector_each (piece, &packing.pieces)
		text_deinit(&piece->packed);
	vector_deinit(&packing.pieces);
	return fits;
}
