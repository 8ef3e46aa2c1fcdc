/* Which members must not share a cache line, because of the threads that use them. */
#include "analysis/advice/survey.h"

/* Code with less weight, such as that which sets objects up, tells nothing about sharing. */
#define LEAST_SHARE 0.02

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

/*
 * Without data addresses, threads that share an object look like threads that have one each. So
 * this moves nothing apart, but keeps apart what is apart now.
 */
void survey_threads(struct advice *advice)
{
	struct type_usage *usage = &advice->usage;
	u32 count = advice->declaration.whole->member_count;
	AUTO_FREE struct member_threads *threads = NEW_ARRAY(struct member_threads, count + 1);

	find_threads(usage, threads);
	for (u32 b = 0; b < count; b++) {
		for (u32 a = 0; a < b && threads[b].users; a++) {
			struct thread_conflict conflict = { { a, b } };

			if ((disturbs(threads[a], threads[b]) ||
			     disturbs(threads[b], threads[a])) &&
			    arrangement_closeness(&advice->present, usage, &conflict) < 1)
				vector_push(&usage->conflicts, conflict);
		}
	}
}
