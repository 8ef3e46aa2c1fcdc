#include "analysis/data/conflicts.h"

#include "base/sort.h"

/*
 * That a thread has no sample on some bytes means little unless the other thread has several. Where
 * the threads do have bytes in common, as in a table that all of them use, it takes more.
 */
enum {
	LEAST_MEETINGS = 4,
	LEAST_OWN_SAMPLES = 4,
	LEAST_OWN_SAMPLES_BESIDE_COMMON = 12,
	LEAST_PERCENT_READ_ASIDE = 20, /* of a thread's samples on the line */
	MOST_PAIRED_USES = 64 /* on either side, which keeps the pairs of a crowded line few */
};

struct byte_samples {
	struct {
		s32 tid;
		u32 offset;
	} key;
	u64 samples;
};

struct thread_samples {
	s32 key;
	u64 samples;
};

struct judge {
	const struct line_use *uses;
	DICT(struct byte_samples) bytes;
	DICT(struct thread_samples) threads;
	bool *is_written; /* by offset */
	u64 least_own_samples;
};

static u32 end_of(const struct line_use *use)
{
	return use->offset + MAX(use->size, 1);
}

static u64 samples_on(const struct judge *judge, s32 tid, const struct line_use *use)
{
	u64 most = 0;

	for (u32 offset = use->offset; offset < end_of(use); offset++) {
		const struct byte_samples *byte = dict_find(&judge->bytes, { tid, offset });

		most = MAX(most, byte ? byte->samples : 0);
	}
	return most;
}

static bool writes_common_bytes(const struct judge *judge, const struct line_use *use, s32 other)
{
	return use->writes && samples_on(judge, other, use);
}

static bool writes_own_bytes(const struct judge *judge, const struct line_use *use, s32 other)
{
	return use->writes && !samples_on(judge, other, use) &&
	       samples_on(judge, use->tid, use) >= judge->least_own_samples;
}

static bool is_only_read(const struct judge *judge, const struct line_use *use)
{
	return !memchr(judge->is_written + use->offset, true, end_of(use) - use->offset);
}

/*
 * Bytes that nobody writes suffer from the writes beside them, even if their reader writes there
 * too. But a glance on the way to that write, as at the kind of a mutex, costs nothing more.
 */
static bool reads_aside(const struct judge *judge, const struct line_use *use)
{
	const struct thread_samples *thread = dict_find(&judge->threads, use->tid);
	u64 samples = samples_on(judge, use->tid, use);

	return thread && is_only_read(judge, use) && samples >= judge->least_own_samples &&
	       percent_of(samples, thread->samples) >= LEAST_PERCENT_READ_ASIDE;
}

static bool has_common_bytes(const struct judge *judge, const struct conflict *conflict)
{
	const struct line_use *a = &judge->uses[conflict->uses[0]],
			      *b = &judge->uses[conflict->uses[1]];

	return writes_common_bytes(judge, a, b->tid) || writes_common_bytes(judge, b, a->tid);
}

/* 0 if the samples are too few to tell. */
static enum sharing_kind kind_of(const struct judge *judge, const struct conflict *conflict)
{
	const struct line_use *a = &judge->uses[conflict->uses[0]],
			      *b = &judge->uses[conflict->uses[1]];

	if (a->offset < end_of(b) && b->offset < end_of(a))
		return TRUE_SHARING;
	if (writes_own_bytes(judge, a, b->tid) || writes_own_bytes(judge, b, a->tid) ||
	    reads_aside(judge, a) || reads_aside(judge, b))
		return FALSE_SHARING;
	if (is_only_read(judge, a) || is_only_read(judge, b))
		return 0;
	return has_common_bytes(judge, conflict) ? TRUE_SHARING : 0;
}

static void classify(const struct sharing *sharing, const struct shared_line *line,
		     conflict_vector *suspects)
{
	bool is_timed = sharing->tally->source == LINES_FROM_TIMER;
	AUTO_FREE bool *is_written = NEW_ARRAY(bool, sharing->tally->line_size);
	struct judge judge = { sharing->uses.items, .is_written = is_written,
			       .least_own_samples = is_timed ? LEAST_OWN_SAMPLES : 1 };

	for (size_t i = line->uses.start; i < line->uses.end; i++) {
		const struct line_use *use = &judge.uses[i];

		for (u32 offset = use->offset; offset < end_of(use); offset++) {
			dict_add(&judge.bytes, { use->tid, offset })->samples += use->samples;
			is_written[offset] |= use->writes > 0;
		}
		dict_add(&judge.threads, use->tid)->samples += use->samples;
	}
	vector_each (suspect, suspects) {
		if (has_common_bytes(&judge, suspect))
			judge.least_own_samples = LEAST_OWN_SAMPLES_BESIDE_COMMON;
	}
	vector_each (suspect, suspects)
		suspect->kind = kind_of(&judge, suspect);
	dict_deinit(&judge.bytes);
	dict_deinit(&judge.threads);
}

static void acquit_reuse(const struct sharing *sharing, const struct shared_line *line,
			 const struct reuse *reuse, conflict_vector *suspects)
{
	const struct line_use *uses = sharing->uses.items;
	size_t start = line->uses.start, kept = 0;
	AUTO_FREE bool *is_reused = NEW_ARRAY(bool, line->uses.end - start);

	for (size_t i = start; i < line->uses.end; i++)
		is_reused[i - start] = reuse_covers(reuse, line->line, &uses[i]);
	vector_each (suspect, suspects) {
		u32 a = suspect->uses[0], b = suspect->uses[1];

		if (!is_reused[a - start] && !is_reused[b - start] &&
		    !uses_exclude_each_other(&uses[a], &uses[b]))
			suspects->items[kept++] = *suspect;
	}
	suspects->count = kept;
}

static bool is_interleaved(const struct sharing *sharing, const struct interleaving *interleaving,
			   const struct conflict *conflict)
{
	const struct location *a = &sharing->uses.items[conflict->uses[0]].code.location,
			      *b = &sharing->uses.items[conflict->uses[1]].code.location;

	return !location_compare(a, b) && code_interleaves(interleaving, *a);
}

void conflicts_judge(struct sharing *sharing, struct shared_line *line, const struct reuse *reuse,
		     const struct interleaving *interleaving, conflict_vector *suspects)
{
	u64 least = sharing->tally->source == LINES_FROM_TIMER ? LEAST_MEETINGS : 1;
	u64 by_kind[TRUE_SHARING + 1] = { 0 };

	acquit_reuse(sharing, line, reuse, suspects);
	classify(sharing, line, suspects);
	vector_each (suspect, suspects)
		by_kind[suspect->kind] += suspect->samples;
	line->conflicts.start = sharing->conflicts.count;
	vector_each (suspect, suspects) {
		if (is_interleaved(sharing, interleaving, suspect))
			suspect->kind = FALSE_SHARING;
		else if (!suspect->kind || by_kind[suspect->kind] < least)
			continue;
		vector_push(&sharing->conflicts, *suspect);
		line->kinds |= suspect->kind;
		array_each (use, suspect->uses)
			sharing->uses.items[*use].kinds |= suspect->kind;
	}
	line->conflicts.end = sharing->conflicts.count;
}

struct ranked_use {
	u64 rank; /* lowest for the use with most samples */
	u32 use;
};

void conflicts_suspect_by_transfers(const struct sharing *sharing, const struct shared_line *line,
				    conflict_vector *suspects)
{
	const struct line_use *uses = sharing->uses.items;
	VECTOR(struct ranked_use) takers = { 0 }, writers = { 0 };

	for (u32 i = line->uses.start; i < line->uses.end; i++) {
		if (uses[i].transfers)
			vector_push(&takers, { ~uses[i].transfers, i });
		if (uses[i].writes)
			vector_push(&writers, { ~uses[i].writes, i });
	}
	vector_sort_by(&takers, rank);
	vector_sort_by(&writers, rank);
	takers.count = MIN(takers.count, MOST_PAIRED_USES);
	writers.count = MIN(writers.count, MOST_PAIRED_USES);
	vector_each (taker, &takers) {
		vector_each (writer, &writers) {
			const struct line_use *a = &uses[taker->use], *b = &uses[writer->use];

			if (a->tid != b->tid)
				vector_push(suspects, { { taker->use, writer->use },
							.samples = MIN(a->transfers, b->writes) });
		}
	}
	vector_deinit(&takers);
	vector_deinit(&writers);
}
