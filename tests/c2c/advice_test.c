/* The layouts that `perch advise` proposes against false sharing. */
#include "support/threads.h"

TEST(advice_parts_the_members_that_threads_share_falsely)
{
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP });
	save(r);
	assert_contains(
		run("perch advise").rows,
		"struct counters {\nlong int produced; /* 0 50.0% */\nlong int limit; /* 8 */\n/* "
		"cache line 1 */\n"
		"long int consumed __attribute__((aligned(64))); /* 64 50.0% */\n};\n"
		"- False sharing: different threads use produced and consumed in one cache line");
	assert_contains(last_result().rows, "Bytes 24 -> 128\n");
	assert_contains(last_result().rows, "At stake are 100.0% of");
	assert_contains(last_result().rows, "aligned_alloc()");
}

TEST(advice_gives_neighbouring_objects_lines_of_their_own)
{
	start_timer(r);
	run_together(r, 30, { FIRST, COUNT_SLOT, HEAP }, { SECOND, COUNT_SLOT, HEAP + 8 });
	save(r);
	assert_contains(run("perch advise").rows,
			"long int count; /* 0 100.0% */\n} __attribute__((aligned(64)));\n"
			"- False sharing: different threads use neighbouring objects");
	assert_contains(last_result().rows, "Bytes 8 -> 64\n");
}

TEST(advice_parts_nothing_for_separate_objects_or_true_sharing)
{
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP + 64 });
	save(r);
	assert_contains(run("perch advise").rows, "Nothing to gain");
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, PRODUCE, HEAP });
	save(r);
	assert_contains(run("perch advise").rows, "Nothing to gain");
}

/* Gives the program a struct that starts as `counters` does, which keeps two members in place. */
static void start_with_twin(struct recording *r)
{
	start_timer(r);
	run("echo 'struct twin { long produced, consumed; }; struct twin *twin;' | cat app.c - "
	    ">twin.c && "
	    "gcc -O1 -g -fno-builtin -fcf-protection=none -nostdlib -static -e idle -o app twin.c");
	start_timer(r);
}

TEST(advice_admits_the_false_sharing_that_it_cannot_cure)
{
	start_with_twin(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP });
	save(r);
	assert_contains(run("perch advise").rows, "No proposal: it has false sharing");
	assert_contains(run("perch advise --format json").out, "\"verdict\":\"false_sharing\"");
	start_timer(r);
	run_together(r, 30, { FIRST, PRODUCE, HEAP }, { SECOND, CONSUME, HEAP },
		     { THIRD, READ_LIMIT, HEAP });
	save(r);
	assert_contains(run("perch advise").rows, "it has less false sharing, though some remains");
}
