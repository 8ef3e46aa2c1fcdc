/* `report --timeline`, mostly on the story of support/scheduled.h. */
#include "support/scheduled.h"

#define APP_TIMES "app (100) 300.0 ms 20.0 ms 680.0 ms "
#define WORKER_TIMES "worker (101) 630.0 ms 60.0 ms 0 "

TEST(timeline_shows_when_each_thread_ran_and_waited)
{
	save_scheduled(r);
	assert_rows("perch report --timeline=21",
		    APP_TIMES "|__####___________r##.|\n" WORKER_TIMES "|....######r#######...|\n");
	assert_contains(last_result().out, "# Each column is 50.0 ms");
	assert_contains(last_result().out,
			"Blocked  +0.0s     +0.5s     +1.0s\n# Process app (100)\n");
	assert_rows("perch report --timeline=running,2 | cut -c -9", "worker\napp (10\n");
	assert_rows("perch report --timeline=blocked,2 --percent-limit 1 | cut -c -9", "app (10\n");
}

TEST(timeline_has_lanes_for_cpus_by_their_type)
{
	struct bytes *topology = feature(r, FEATURE_HYBRID_TOPOLOGY);

	put(topology, 2, 4);
	put_string(topology, "cpu_core");
	put_string(topology, "1");
	put_string(topology, "cpu_atom");
	put_string(topology, "0");
	save_scheduled(r);
	assert_rows("perch report --timeline=cpus,11",
		    "CPU 1 630.0 ms |..###*###..|\nCPU 0 300.0 ms |.##......#.|\n");
	assert_contains(last_result().out, "# cpu_core\n  CPU 1");
	assert_contains(run("perch report --timeline=cpus --format csv").out, "\n1,cpu_core,");
}

TEST(timeline_follows_the_selection)
{
	save_scheduled(r);
	assert_rows("perch report --timeline=11 -c worker", WORKER_TIMES "|..###*###.|\n");
	assert_rows("perch report --timeline=11 --focus 'leaf|idle'",
		    "app (100) 200.0 ms 0 100.0 ms |_##~......|\n");
	assert_contains(last_result().out, "estimated from the samples");
	assert_rows("perch report --timeline=5 --time 10.4,10.599999999 --tid 101",
		    "worker (101) 150.0 ms 50.0 ms 0 |##r#|\n");
	assert_rows("perch report --timeline=5 --time 10.4,10.6 --tid 101",
		    "worker (101) 150.0 ms 50.0 ms 0 |##r#|\n");
}

TEST(timeline_shows_a_stall_from_samples_alone)
{
	const struct runner runner = { TEST_PID };

	start_app(r);
	add_work(r, runner, 0, 300, "leaf");
	add_work(r, runner, 700, 1000, "leaf");
	save(r);
	assert_rows("perch report --timeline=10", "app (100) 600.0 ms |###....###|\n");
	assert_contains(last_result().out, "record with --off-cpu");
	assert_contains(run("perch report --timeline=2 --format json").out,
			"\"buckets\":[{\"running\":300000000,\"runnable\":null,\"blocked\":null,"
			"\"samples\":300},");
}

TEST(timeline_gives_no_running_time_for_an_event_that_is_no_timer)
{
	const struct runner runner = { TEST_PID };

	add_event(r, (struct event_spec){ "page-faults", TYPE_SOFTWARE, SOFTWARE_PAGE_FAULTS });
	start_program(r, &app);
	add_work(r, runner, 0, 100, "leaf");
	add_work(r, runner, 280, 300, "leaf");
	save(r);
	assert_rows("perch report --timeline=3", "app (100) 120 |#.+|\n");
	assert_contains(run("perch report --timeline --format json").out, "\"running\":null");
}

TEST(heat_map_lines_up_periodic_work)
{
	const struct runner runner = { TEST_PID };

	start_app(r);
	add_work(r, runner, 0, 1, "walk");
	for (u64 second = 0; second < 4; second++)
		add_work(r, runner, 1000 * second + 200, 1000 * second + 240,
			 second == 2 ? "walk" : "leaf");
	save(r);
	assert_rows("perch report --timeline=heat -S leaf | cut -c -29",
		    "+0s |..........##...\n+1s |..........##...\n+2s |...............\n+3s "
		    "|..........##...\n");
	assert_rows("perch report --timeline=heat,2 --format csv | grep -v ',0.\\?$' | tr -d '\\r' "
		    "| tail -2",
		    "12001000000,200000000,40\n12001000000,220000000,40\n");
}

TEST(timeline_says_what_it_needs)
{
	save_one_sample(r);
	assert_refused("perch report --timeline=lanes", "'lanes' is none of threads");
	assert_refused("perch report --timeline --stats", "--timeline takes none of");
	assert_rows("perch report --timeline --tid 5", "");
	assert_notice("nothing is left to draw");
}

/* The thread runs for 3 ms and sleeps for 4, so many runs and waits lie across a bucket's edge. */
TEST(timeline_adds_up_short_runs_and_waits_exactly)
{
	const struct runner runner = { TEST_PID };
	const u64 first = 3, end = first + 700, bucket = 100;
	AUTO_TEXT struct text expected = { 0 };

	start_scheduled(r, false);
	add_work(r, runner, first - 1, first, "leaf");
	for (u64 at = first; at < end; at += 7)
		add_wait(r, runner, at + 3, at + 7, "main;idle", TASK_SLEEPING);
	add_work(r, runner, end, end + 1, "leaf");
	save(r);
	for (u64 start = first; start < end; start += bucket) {
		u64 running = 0;

		for (u64 at = start; at < start + bucket; at++)
			running += (at - first) % 7 < 3;
		text_format(&expected, "%" PRIu64 ",0,%" PRIu64 "\n", running * MILLISECOND,
			    (bucket - running) * MILLISECOND);
	}
	assert_rows("perch report --timeline=8 --format csv | cut -d , -f 5-7 | sed -n 2,8p",
		    text_string(&expected));
}
