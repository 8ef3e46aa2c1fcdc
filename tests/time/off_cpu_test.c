/* The event offcpu-time and wall-clock time. support/scheduled.h has the story of most recordings.
 */
#include "support/scheduled.h"

#define FLAT "perch report -q --no-children -g none "
#define OFF_CPU FLAT "--off-cpu "

/* Turns the nanoseconds at the end of each line into milliseconds. */
#define IN_MS " | sed 's/000000$//'"
#define WAITS "perch export --off-cpu "

static const struct runner first = { TEST_PID, 0 }, worker = { WORKER_TID, 1 };

TEST(off_cpu_weighs_each_wait_by_its_length)
{
	save_scheduled(r);
	assert_rows("perch export -e offcpu-time" IN_MS,
		    "app;main;idle 100\napp;main;middle 600\n"
		    "worker;[no stack] 10\nworker;main;walk 50\n");
	assert_rows(OFF_CPU "-F period,comm,state,waker",
		    "580000000 app I/O wait worker (101)\n100000000 app sleeping -\n"
		    "60000000 worker runnable -\n20000000 app runnable -\n");
	assert_rows("perch report | grep -o \"event '.*\"",
		    "event 'cpu-clock'\nevent 'offcpu-time'\n");
	assert_lacks(run("perch report --header").out, "name = offcpu-time");
	assert_lacks(last_result().out, "Latency");
	assert_contains(run("perch report --off-cpu --format json").out, "\"unit\":\"ns\"");
}

TEST(off_cpu_is_derived_from_perfs_recordings_only_on_request)
{
	add_two_threads(r, true);
	save(r);
	assert_rows("perch report | grep -o \"event '.*\"",
		    "event 'cpu-clock'\nevent 'sched:sched_switch'\nevent 'sched:sched_waking'\n");
	assert_contains(run("perch report").out, "--off-cpu shows where its threads waited");
	assert_rows(OFF_CPU "--percent-limit 50", "78.95% app app [.] middle\n");
}

TEST(off_cpu_comes_through_a_big_endian_pipe)
{
	r->big_endian = r->is_pipe = true;
	save_scheduled(r);
	assert_rows("cat perf.data | " OFF_CPU "-i - -F period,state,waker --percent-limit 50",
		    "580000000 I/O wait worker (101)\n");
}

TEST(off_cpu_needs_no_more_than_switch_records)
{
	add_event(r,
		  (struct event_spec){ "cpu-clock", TYPE_SOFTWARE, .flags = ATTR_CONTEXT_SWITCH });
	set_time(r, 0);
	start_program(r, &app);
	add_switch_record(r, first, 10, MISC_SWITCH_OUT);
	add_switch_record(r, first, 40, 0);
	add_switch_record(r, first, 50, MISC_SWITCH_OUT | MISC_SWITCH_PREEMPT);
	add_switch_record(r, first, 55, 0);
	save(r);
	assert_rows(OFF_CPU "-F period,state,sym",
		    "30000000 sleeping [.] [no stack]\n5000000 runnable [.] [no stack]\n");
	assert_string_equal(last_result().err, "");
	assert_rows("perch export --wall" IN_MS, "app;[no stack] 35\napp;[not sampled] 20\n");
}

TEST(off_cpu_says_how_to_record_it)
{
	const char *const commands[] = { "report --off-cpu",
					 "report --wall",
					 "report --waits",
					 "report -s state",
					 "export -e offcpu-time",
					 "annotate --wall",
					 "diff perf.data perf.data --off-cpu" };

	save_one_sample(r);
	array_each (command, commands) {
		run_failing(1, "perch %s", *command);
		assert_notice("record with `perch record --off-cpu`");
	}
	run("mv perf.data plain");
	recording_deinit(r);
	save_scheduled(r);
	assert_refused("perch report --wall -i perf.data -i plain",
		       "plain has no context switches");
}

TEST(off_cpu_counts_the_known_part_of_unfinished_waits)
{
	start_scheduled(r, false);
	add_switch_record(r, worker, 30, 0);
	add_wait(r, worker, 40, 0, "main;idle", TASK_SLEEPING);
	add_wait(r, first, 70, 100, "main;walk", TASK_SLEEPING);
	set_time(r, 80);
	add_task(r, RECORD_FORK, 200, 200, TEST_PID); /* a child that is not recorded */
	save(r);
	assert_rows(OFF_CPU "-F period,state,sym", "60000000 sleeping [.] idle\n"
						   "30000000 sleeping [.] walk\n"
						   "30000000 unknown [.] [no stack]\n");
	assert_rows("perch report --waits --format csv | cut -d, -f2,3 | tr -d '\\r'",
		    "length,partial\n60000000,true\n30000000,true\n30000000,false\n");
	assert_rows("perch report -q --wall --no-children -g none -F period -s pid",
		    "100000000 70000000 30000000 100:app\n100000000 10000000 90000000 101::101\n");
}

TEST(off_cpu_counts_a_hang_until_the_recorder_stops)
{
	const s32 targets[] = { TEST_PID, WORKER_TID, 999 /* which has exited */ };
	struct bytes map = new_bytes(r);

	put_string(feature(r, FEATURE_VERSION), "perch 1.0");
	start_scheduled(r, false);
	add_comm(r, TEST_PID, WORKER_TID, "silent");
	add_comm(r, TEST_PID, WORKER_TID + 1, "unrecorded");
	put(&map, 3, 8);
	array_each (tid, targets) {
		put(&map, *tid, 8);
		put_padded(&map, "", THREAD_MAP_NAME_SIZE);
	}
	add_record(r, RECORD_THREAD_MAP, 0, &map);
	add_switch_record(r, first, 30, 0);
	add_wait(r, first, 40, 0, "main;idle", TASK_SLEEPING);
	r->first_sample_time = SCHEDULE_START - 100 * MILLISECOND;
	r->last_sample_time = SCHEDULE_START + 900 * MILLISECOND;
	save(r);
	assert_rows(WAITS IN_MS, "app;[no stack] 130\napp;main;idle 860\nsilent;[no stack] 1000\n");
	assert_contains(run("perch report --tasks -v").rows, "100 -1 0.000 >1.000 0.010 0.010");
}

TEST(off_cpu_leaves_out_the_time_between_lost_switches)
{
	start_scheduled(r, false);
	add_wait(r, first, 0, 0, "main;idle", TASK_SLEEPING);
	add_wait(r, first, 50, 60, "main;walk", TASK_SLEEPING);
	add_work(r, first, 60, 65, "main;leaf");
	add_switch_record(r, first, 90, 0);
	save(r);
	assert_rows("perch export --wall" IN_MS, "app;main;leaf 5\napp;main;walk 10\n");
}

TEST(off_cpu_is_cut_to_the_chosen_times_and_cpus)
{
	save_scheduled(r);
	assert_rows(WAITS "--time 10.05,10.349999999" IN_MS,
		    "app;main;idle 50\napp;main;middle 50\nworker;[no stack] 10\n");
	assert_rows(WAITS "--time '10.4,10.409999999 10.6,10.619999999'" IN_MS,
		    "app;main;middle 30\n");
	assert_rows(WAITS "--cpu 1" IN_MS, "worker;main;walk 50\n");
	assert_rows(OFF_CPU "-F time,period -S middle --time-quantum 250ms",
		    "10.250000 200000000\n10.500000 250000000\n10.750000 150000000\n");
	assert_rows(FLAT "--wall -F period,comm --time 10.25,10.749999999",
		    "500000000 450000000 50000000 worker\n500000000 50000000 450000000 app\n");
}

TEST(off_cpu_names_an_interrupt_and_not_the_thread_that_it_met)
{
	start_scheduled(r, false);
	add_wait(r, first, 0, 31, "main;idle", TASK_SLEEPING);
	add_wakeup(r, worker, TEST_PID, 30, 8);
	add_wait(r, first, 40, 60, "main;idle", TASK_SLEEPING);
	add_wakeup(r, worker, TEST_PID, 55, 16);
	add_wakeup(r, worker, TEST_PID, 56, 0);
	add_comm(r, TEST_PID, WORKER_TID, "sender");
	save(r);
	assert_rows(OFF_CPU "-F period,state,waker",
		    "30000000 sleeping interrupt\n"
		    "15000000 sleeping soft interrupt in sender (101)\n"
		    "6000000 runnable -\n");
}

static void add_kernel_wait(struct recording *r, u64 from, u64 until, const u64 *kernel,
			    size_t depth, enum task_state state)
{
	struct bytes raw = switch_payload(r, TEST_PID, state);
	u64 chain[8] = { CHAIN_KERNEL };

	memcpy(chain + 1, kernel, depth * sizeof(*kernel));
	chain[depth + 1] = CHAIN_USER;
	chain[depth + 2] = address_of(&app, "main");
	add_sample(r,
		   (struct sample_spec){ SWITCH_EVENT, .time = SCHEDULE_START + from * MILLISECOND,
					 .mode = MODE_KERNEL, .ip = kernel[0], .chain = chain,
					 .chain_length = depth + 3, .after_chain = &raw });
	text_deinit(&raw.text);
	add_switch_record(r, first, from, MISC_SWITCH_OUT);
	add_switch_record(r, first, until, 0);
}

TEST(off_cpu_leaves_the_scheduler_out_of_stacks)
{
	const u64 text = 0xffffffff81000000, inner = text + 0x110, outer = text + 0x210,
		  io = text + 0x310, pipe = text + 0x410, interrupt = text + 0x510;

	write_text("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 t __schedule\n"
			       "ffffffff81000200 T schedule\nffffffff81000300 T io_schedule\n"
			       "ffffffff81000400 t pipe_read\nffffffff81000500 T irqentry_exit\n"
			       "ffffffff81000600 T _etext\n");
	start_scheduled(r, false);
	add_mmap(r, -1, text, 0x600, text, "[kernel.kallsyms]_text", 0);
	add_kernel_wait(r, 0, 30, (u64[]){ inner, outer, pipe }, 3, TASK_SLEEPING);
	add_kernel_wait(r, 30, 50, (u64[]){ inner, outer, io, pipe }, 4, TASK_SLEEPING);
	add_kernel_wait(r, 50, 60, (u64[]){ inner, outer, interrupt }, 3, TASK_PREEMPTED);
	save(r);
	assert_rows(OFF_CPU "--kallsyms kallsyms -F period,state,sym",
		    "30000000 sleeping [k] pipe_read\n20000000 I/O wait [k] pipe_read\n"
		    "10000000 runnable [.] main\n");
	assert_rows(WAITS "--kallsyms kallsyms" IN_MS, "app;main 10\napp;main;pipe_read 50\n");
}

TEST(wall_clock_time_gives_each_thread_its_lifetime)
{
	save_scheduled(r);
	assert_rows(FLAT "--wall -F period,comm",
		    "1000000000 300000000 700000000 app\n690000000 630000000 60000000 worker\n");
	assert_rows(FLAT "--wall -s sym -S walk", "46.15% 43.20% 2.96% [.] walk\n");
	assert_rows("perch export --wall -c app" IN_MS,
		    "app;main;idle 100\napp;main;middle 600\napp;main;outer;leaf "
		    "200\napp;main;walk 100\n");
	assert_rows(FLAT "--wall -i perf.data -i perf.data -F period,waker | grep worker",
		    "1160000000 0 1160000000 worker (101)\n");
}

TEST(off_cpu_time_is_compared_as_time)
{
	save_scheduled(r);
	run("mv perf.data old");
	recording_deinit(r);
	start_scheduled(r, false);
	add_wait(r, first, 0, 250, "main;middle", TASK_IN_IO);
	save(r);
	assert_contains(run("perch diff old perf.data --off-cpu -c absolute -s sym").rows,
			"600.00 ms 250.00 ms 350.00 ms");
	assert_contains(run("perch diff old perf.data --wall -c absolute -s sym").out, "wall-time");
}

/* `ids` are in the order of the payload. */
static void add_bpf_wait(struct recording *r, u64 time, const s32 ids[2], u64 milliseconds,
			 const char *function)
{
	struct bytes raw = new_bytes(r);

	put(&raw, 60, 4);
	put(&raw, ids[0], 4);
	put(&raw, ids[1], 4);
	put(&raw, milliseconds * MILLISECOND, 8);
	put(&raw, 3, 8);
	put(&raw, CHAIN_USER, 8);
	put(&raw, address_of(&app, function), 8);
	put(&raw, address_of(&app, "main"), 8);
	put(&raw, 0, 8);
	put(&raw, 0, 4);
	add_sample(r, (struct sample_spec){ .pid = 7, .time = time, .after_chain = &raw });
	text_deinit(&raw.text);
}

TEST(off_cpu_recorded_by_perf_with_bpf_is_unpacked)
{
	add_event(r, (struct event_spec){ "offcpu-time", TYPE_SOFTWARE, 10, .fields = SAMPLE_RAW });
	start_program(r, &app);
	add_task(r, RECORD_FORK, TEST_PID, WORKER_TID, TEST_PID);
	add_bpf_wait(r, SCHEDULE_START, (s32[]){ WORKER_TID, TEST_PID }, 700, "idle");
	add_bpf_wait(r, 0xffffffff00000001, (s32[]){ TEST_PID, WORKER_TID }, 40, "walk");
	save(r);
	assert_rows(FLAT "-F period,pid,tgid,sym", "700000000 101:app 100:app [.] idle\n"
						   "40000000 101:app 100:app [.] walk\n");
	assert_rows("perch export --time 9.2,9.399999999" IN_MS, "app;main;idle 100\n");
	assert_rows("perch script -F tid,period,ip,sym | head -3",
		    "101 700000000\n7f0000001510 idle\n7f0000001010 main\n");
	assert_rows("perch report --waits", "9.300000 700.0 ms sleeping app (101) -\nidle\nmain\n");
	assert_contains(last_result().out, "Short waits of 40.0 ms were recorded only as sums");
	assert_refused("perch report --wall", "--wall needs the times of context switches");
}

TEST(off_cpu_recorded_by_an_older_perf_has_plain_fields)
{
	save_summed_wait(r);
	assert_rows("perch export -e offcpu-time" IN_MS, "app;main;idle 70\n");
}

/* Random waits and runs, many of them shorter than a timeline's step, on several workers. */
TEST(wall_clock_time_is_whole_under_any_range)
{
	enum {
		THREADS = 3,
		END = 3000
	};
	u64 seed = 15;

	start_scheduled(r, false);
	for (s32 tid = TEST_PID; tid < TEST_PID + THREADS; tid++) {
		struct runner runner = { tid, tid - TEST_PID };

		for (u64 at = 0; at < END;) {
			u64 woken = MIN(at + 1 + random_below(&seed, 9), END);
			u64 next = MIN(woken + random_below(&seed, 5), END);

			add_wait(r, runner, at, woken, "main;idle",
				 random_below(&seed, 2) ? TASK_SLEEPING : TASK_PREEMPTED);
			add_work(r, runner, woken, next, "main;leaf");
			at = next;
		}
	}
	save(r);
	for (int round = 0; round < 4; round++) {
		u64 from = random_below(&seed, 900000),
		    length = 1000000 + random_below(&seed, 900000);
		u64 last = 10000000 + from + length - 1;
		AUTO_FREE char *times = string_format(
			"--jobs %d --time 10.%06" PRIu64 ",%" PRIu64 ".%06" PRIu64 "999", 1 + round,
			from, last / 1000000, last % 1000000);
		AUTO_FREE char *each = string_format("%d %" PRIu64 "000\n", THREADS, length);

		run(FLAT "--wall -F period -s pid %s | awk 'NF { print $1 }' | uniq -c", times);
		check_rows(each, __FILE__, __LINE__);
		run("perch report --timeline=7 --format csv %s | awk -F, 'NR > 1 { sum[$2] += $5 + "
		    "$6 + $7 } "
		    "END { for (tid in sum) printf \"%%.0f\\n\", sum[tid] }' | uniq -c",
		    times);
		check_rows(each, __FILE__, __LINE__);
	}
}

TEST(off_cpu_is_refused_for_some_of_the_cpus)
{
	struct bytes other_thread = new_bytes(r);

	set_sockets(r, (u32[]){ 0, 0 }, 2);
	add_two_threads(r, true);
	put(&other_thread, 0, 8);
	add_kernel_record(r, RECORD_SWITCH_CPU_WIDE, 0, 200, &other_thread);
	save(r);
	assert_refused("perch report --off-cpu", "has the switches of only some CPUs");
	assert_refused("perch record --off-cpu -C 0 true", "does not take -C");
}

TEST(off_cpu_refuses_to_cut_a_wait_into_millions_of_steps)
{
	start_scheduled(r, false);
	add_wait(r, first, 0, 10000, "main", TASK_SLEEPING);
	save(r);
	assert_refused("perch report -s time --time-quantum 1us", "choose a longer one");
}

TEST(off_cpu_time_has_no_data_type)
{
	save_scheduled(r);
	assert_rows(OFF_CPU "-s type", "100.00% (no memory access)\n");
	assert_lacks(run("perch report --wall -s type").err, "[no");
}

/* The worker runs for 30 ms and calls exec, twice. Each time it goes on under the main thread's id.
 */
TEST(wall_time_of_a_thread_ends_when_it_calls_exec)
{
	start_scheduled(r, false);
	add_switch_record(r, first, 0, 0);
	for (u64 at = 100; at <= 200; at += 100) {
		struct bytes body = new_bytes(r);

		set_time(r, at);
		add_task(r, RECORD_FORK, TEST_PID, WORKER_TID, TEST_PID);
		add_switch_record(r, worker, at, 0);
		set_time(r, at + 20);
		add_task(r, RECORD_EXIT, TEST_PID, TEST_PID, TEST_PID);
		set_time(r, at + 30);
		put(&body, TEST_PID, 4);
		put(&body, TEST_PID, 4);
		put_padded(&body, "app", 8);
		add_kernel_record(r, RECORD_COMM, MISC_COMM_EXEC, TEST_PID, &body);
	}
	add_work(r, first, 230, 300, "leaf");
	save(r);
	assert_rows("perch report --timeline=2 | grep -o 'app (10.) *[0-9.]* ms'",
		    "app (100) 280.0 ms\napp (101) 60.0 ms\n");
}
