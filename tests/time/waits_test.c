/* `report --waits`, on the story of support/scheduled.h. */
#include "support/scheduled.h"

#define LONGEST "+0.300000s 580.0 ms I/O wait app (100) worker (101)\nmiddle\nmain\n"
#define SECOND "+0.000000s 100.0 ms sleeping app (100) -\nidle\nmain\n"

TEST(waits_are_listed_longest_first_with_their_stacks)
{
	save_scheduled(r);
	assert_rows("perch report --waits",
		    LONGEST SECOND "+0.500000s 50.0 ms runnable worker (101) -\nwalk\nmain\n"
				   "+0.880000s 20.0 ms runnable app (100) -\nmiddle\nmain\n"
				   "+0.200000s 10.0 ms runnable worker (101) -\n[no stack]\n");
	assert_rows("perch report --waits=1", LONGEST);
	assert_contains(last_result().out, "The 1 longest of 5 waits, which last 760.0 ms in all");
	assert_rows("perch report --waits --percent-limit 10", LONGEST SECOND);
}

TEST(waits_honour_filters_and_transforms)
{
	save_scheduled(r);
	assert_rows("perch report --waits=1 --ignore middle", SECOND);
	assert_rows("perch report --waits=1 --tid 101 --hide walk",
		    "+0.500000s 50.0 ms runnable worker (101) -\nmain\n");
	assert_rows("perch report --waits=1 --time 10.7,",
		    "+0.700000s >180.0 ms I/O wait app (100) worker (101)\nmiddle\nmain\n");
	assert_rows("perch report --waits --focus leaf", "");
	assert_notice("no wait is left");
}

TEST(waits_are_data_too)
{
	save_scheduled(r);
	assert_contains(run("perch report --waits=1 --format json").out,
			"{\"start\":10300000000,\"length\":580000000,\"partial\":false,"
			"\"state\":\"I/O wait\",\"pid\":100,\"tid\":100,\"comm\":\"app\","
			"\"waker\":\"thread\",\"waker_tid\":101,\"waker_comm\":\"worker\","
			"\"stack\":[{\"name\":\"middle\",\"dso\":\"app\",\"inlined\":false},");
	assert_contains(run("perch report --waits=1 --format csv").out,
			"10300000000,580000000,false,I/O "
			"wait,100,100,app,thread,101,worker,\"main;middle\"");
}

TEST(waits_refuse_what_they_cannot_show)
{
	save_scheduled(r);
	assert_refused("perch report --waits=0", "'0' is not a number of waits");
	assert_refused("perch report --waits --wall", "takes neither --timeline nor --wall");
	assert_refused("perch report --waits --html page", "--waits takes none of");
	assert_refused("perch report --waits -i perf.data -i perf.data", "one recording at a time");
	assert_refused("perch report --waits -s sym", "--waits takes none of");
}

/* One place has many more waits than are listed, in no order of length and with ties. */
TEST(waits_are_the_longest_of_many_at_one_place)
{
	const struct runner runner = { TEST_PID };

	start_scheduled(r, false);
	for (u64 i = 0; i < 1000; i++)
		add_wait(r, runner, 100 * i, 100 * i + 1 + i * 7 % 50, "main;idle", TASK_SLEEPING);
	save(r);
	assert_rows("perch report --waits=3 --jobs 4 | grep sleeping",
		    "+0.700000s 50.0 ms sleeping app (100) -\n"
		    "+5.700000s 50.0 ms sleeping app (100) -\n"
		    "+10.700000s 50.0 ms sleeping app (100) -\n");
	assert_contains(run("perch report --waits=3").out, "The 3 longest of 1000 waits");
}
