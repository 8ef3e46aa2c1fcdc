/* Which members must not share a cache line, because of the threads that use them. */
#include "analysis/advice/survey.h"
#include "analysis/data/sharing.h"

/* Code with less weight, such as that which sets objects up, tells nothing about sharing. */
#define LEAST_SHARE 0.02

/* Of the struct's samples, for false sharing to be worth a cure. */
#define LEAST_PERCENT_SHARED 1.0

struct member_threads {
	u64 users, writers;
};

static void find_threads(const struct type_usage *usage, struct member_threads *threads)
{
	double total = 0;

	vector_each (use, &usage->uses)
		total += use->weight;
	vector_each (use, &usage->uses) {
		vector_each (touch, &use->touches) {
			if (use->weight < LEAST_SHARE * total || !touch_is_usual(touch))
				break;
			threads[touch->member].users |= use->threads;
			threads[touch->member].writers |= touch->is_written ? use->threads : 0;
		}
	}
}

/* Members that the same threads write move between the same caches, so they may share a line. */
static bool disturbs(struct member_threads written, struct member_threads other)
{
	return written.writers && other.users && !(written.writers & other.writers) &&
	       __builtin_popcountll(written.writers | other.users) > 1;
}

struct seen_pair {
	struct {
		u32 first, second; /* members; both are NO_ID for two objects */
	} key;
	u64 samples;
};

typedef DICT(struct seen_pair) pair_dict;

static void find_false_sharing(pair_dict *pairs, const struct advice *advice,
			       const struct sharing *sharing)
{
	vector_each (conflict, &sharing->conflicts) {
		const struct line_use *a = &sharing->uses.items[conflict->uses[0]];
		const struct line_use *b = &sharing->uses.items[conflict->uses[1]];
		struct accessed_part of_a = accessed_part_of(a->data, advice->type);
		struct accessed_part of_b = accessed_part_of(b->data, advice->type);

		if (conflict->kind != FALSE_SHARING || !of_a.type || !of_b.type)
			continue;

		u32 first = survey_member_of(advice, a->data),
		    second = survey_member_of(advice, b->data);
		if (!object_starts_agree(line_use_object_start(a, of_a.depth),
					 line_use_object_start(b, of_b.depth)))
			dict_add(pairs, { NO_ID, NO_ID })->samples += conflict->samples;
		else if (first != NO_ID && second != NO_ID)
			dict_add(pairs, { MIN(first, second), MAX(first, second) })->samples +=
				conflict->samples;
	}
}

static bool is_worth_curing(const struct advice *advice, const struct seen_pair *pair)
{
	return pair && percent_of(pair->samples, advice->cost.samples) >= LEAST_PERCENT_SHARED;
}

static bool has_shared_objects(const struct advice *advice, const pair_dict *pairs)
{
	vector_each (pair, pairs) {
		if (pair->key.first != pair->key.second && is_worth_curing(advice, pair))
			return true;
	}
	return false;
}

/*
 * Threads that share an object look like threads that have one each, unless data addresses show
 * them in one cache line. Without that proof, members only stay as far apart as they are. With it,
 * the threads' other members are parted too, since those may have no samples.
 */
void survey_threads(struct advice *advice, const struct sharing *sharing)
{
	struct type_usage *usage = &advice->usage;
	u32 count = advice->declaration.whole->member_count;
	AUTO_FREE struct member_threads *threads = NEW_ARRAY(struct member_threads, count + 1);
	pair_dict seen = { 0 };

	find_threads(usage, threads);
	find_false_sharing(&seen, advice, sharing);
	usage->meets_neighbours = is_worth_curing(advice, dict_find(&seen, { NO_ID, NO_ID }));

	bool is_shared = has_shared_objects(advice, &seen);
	for (u32 b = 0; b < count; b++) {
		for (u32 a = 0; a < b; a++) {
			bool disturb = disturbs(threads[a], threads[b]) ||
				       disturbs(threads[b], threads[a]);
			struct thread_conflict conflict = {
				{ a, b },
				is_shared && (disturb ||
					      is_worth_curing(advice, dict_find(&seen, { a, b })))
			};

			if (conflict.is_proven ||
			    (disturb &&
			     arrangement_closeness(&advice->present, usage, &conflict) < 1))
				vector_push(&usage->conflicts, conflict);
		}
		if (is_worth_curing(advice, dict_find(&seen, { b, b })))
			vector_push(&usage->split, b);
	}
	dict_deinit(&seen);
}
