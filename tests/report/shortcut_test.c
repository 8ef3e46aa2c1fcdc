/* Long recordings take faster routes. Each must give what sample-by-sample arithmetic gives. */
#include "support/screen.h"

enum {
	FUNCTIONS = 6,
	THREADS = 3,
	DEEPEST = 40
};

/* They are more than the table of hot addresses holds, in runs that mappings and threads break. */
TEST(shortcuts_count_every_sample_of_a_flat_profile)
{
	u64 seed = 1, periods[THREADS] = { 0 }, samples[THREADS] = { 0 };
	AUTO_TEXT struct text expected = { 0 };

	start_app(r);
	for (int i = 0, thread = 0; i < 60000; i++) {
		u64 period = (1 + random_below(&seed, 1000)) << (THREADS - thread) * 8;

		add_sample(r, (struct sample_spec){ .tid = TEST_PID + thread,
						    .period = period,
						    .ip = LOAD_ADDRESS +
							  random_below(&seed, CODE_SIZE) });
		periods[thread] += period;
		samples[thread]++;
		if (!random_below(&seed, 500))
			thread = (int)random_below(&seed, THREADS);
		if (!random_below(&seed, 5000))
			add_mmap(r, TEST_PID, 0x1000, 0x1000, 0, "//anon", 0);
	}
	save(r);
	for (int thread = 0; thread < THREADS; thread++)
		text_format(&expected, "%" PRIu64 " %" PRIu64 " %d\n", periods[thread],
			    samples[thread], TEST_PID + thread);
	assert_rows("perch report --jobs 1 -F period,sample,pid -s period | cut -d : -f 1",
		    text_string(&expected));
}

TEST(shortcuts_end_a_run_of_samples_where_the_mappings_change)
{
	start_app(r);
	for (int i = 0; i < 1000; i++) {
		if (i == 700)
			add_mmap(r, TEST_PID, LOAD_ADDRESS, CODE_SIZE, 0, "/other", 0);
		add_app_sample(r, "leaf", 1);
	}
	/* It was written late, but taken before the new mapping. */
	add_stack(r, &app, "leaf", (struct sample_spec){ .time = r->first_sample_time + 5 });
	save(r);
	assert_rows("perch report -F sample,dso -s sample", "701 app\n300 other\n");
}

/*
 * Two processes map one file at different addresses, and their runs pass through the kernel. The
 * offsets lie on both sides of 4 GB, and are more than the table of each of five workers holds.
 */
TEST(shortcuts_count_runs_by_offset_and_mode)
{
	enum {
		OFFSETS = 60000
	};
	const u64 lowest = BIT(32) - OFFSETS / 2, starts[] = { BIT(40), BIT(41) + 0x3000 };
	AUTO_FREE u64 *in_file = NEW_ARRAY(u64, OFFSETS);
	AUTO_TEXT struct text expected = { 0 };
	u64 seed = 4, in_kernel = 0;

	start_app(r);
	add_comm(r, TEST_PID + 1, TEST_PID + 1, "app");
	for (int i = 0; i < 2; i++)
		add_mmap(r, TEST_PID + i, starts[i], BIT(33), 0, "/large", 0);
	for (int i = 0, process = 0; i < 200000; i++) {
		struct sample_spec sample = { .pid = TEST_PID + process, .period = 1 + i % 7 };
		u64 offset = random_below(&seed, OFFSETS);

		sample.mode = random_below(&seed, 20) ? MODE_USER : MODE_KERNEL;
		sample.ip = starts[process] + lowest + offset;
		*(sample.mode == MODE_USER ? &in_file[offset] : &in_kernel) += sample.period;
		add_sample(r, sample);
		process ^= !random_below(&seed, 9000);
	}
	save(r);
	for (u64 offset = 0; offset < OFFSETS; offset++) {
		if (in_file[offset])
			text_format(&expected, "%" PRIu64 " [.] 0x%016" PRIx64 "\n",
				    in_file[offset], lowest + offset);
	}
	assert_rows("perch report -F period,sym -s sym --jobs 1 | grep -F [.]",
		    text_string(&expected));
	assert_rows("perch report -F period,sym -s sym --jobs 5 | grep -F [.]",
		    text_string(&expected));

	expected.count = 0;
	text_format(&expected, "%" PRIu64 " [unknown]\n", in_kernel);
	assert_rows("perch report -F period,dso -s dso | grep unknown", text_string(&expected));
}

/* One address means something else after each marker, so equal ends of chains may differ. */
TEST(shortcuts_print_chains_that_end_alike_in_different_modes)
{
	const u64 words[] = { CHAIN_USER,	CHAIN_KERNEL,	  LOAD_ADDRESS + 1,
			      LOAD_ADDRESS + 2, LOAD_ADDRESS + 2, LOAD_ADDRESS + 2 };
	AUTO_TEXT struct text whole = { 0 }, cut = { 0 };
	u64 seed = 5, chain[DEEPEST] = { 0 };

	r->has_stacks = true;
	start_app(r);
	add_mmap(r, TEST_PID, LOAD_ADDRESS, CODE_SIZE, 0, "/code", 0);
	for (size_t i = 0, length = 0; i < 3000; i++) {
		size_t kept = random_below(&seed, length + 1), frames = 0;
		bool is_user = true;

		length = 1 + random_below(&seed, DEEPEST / 2);
		for (size_t at = DEEPEST - length; at < DEEPEST - kept; at++)
			chain[at] = words[random_below(&seed, ARRAY_SIZE(words))];
		for (const u64 *word = chain + DEEPEST - length; word < chain + DEEPEST; word++) {
			size_t start = whole.count;

			if (*word >= CHAIN_FIRST_MARKER) {
				is_user = *word == CHAIN_USER;
				continue;
			}
			text_format(&whole, "%" PRIx64 " (%s)\n", *word,
				    is_user ? "/code" : "[unknown]");
			if (frames++ < 6)
				text_bytes(&cut, whole.items + start, whole.count - start);
		}
		add_sample(r, (struct sample_spec){ .ip = LOAD_ADDRESS,
						    .chain = chain + DEEPEST - length,
						    .chain_length = length });
	}
	save(r);
	assert_rows("perch script -F ip,dso --jobs 1", text_string(&whole));
	assert_rows("perch script -F ip,dso --jobs 3", text_string(&whole));
	assert_rows("perch script -F ip,dso --max-stack 6", text_string(&cut));
}

/* Each stack keeps some outer frames of the one before, whose text `script` repeats. */
TEST(shortcuts_print_every_frame_of_similar_stacks)
{
	AUTO_TEXT struct text expected = { 0 };
	const char *frames[DEEPEST] = { 0 };
	u64 seed = 2;

	r->has_stacks = true;
	start_app(r);
	for (size_t i = 0, depth = 0; i < 3000; i++) {
		AUTO_TEXT struct text stack = { 0 };
		size_t kept = random_below(&seed, depth + 1);

		depth = 1 + random_below(&seed, DEEPEST);
		for (size_t frame = 0; frame < depth; frame++) {
			if (frame >= kept)
				frames[frame] = app.functions[random_below(&seed, FUNCTIONS)];
			text_format(&stack, "%s%s", frame ? ";" : "", frames[frame]);
		}
		for (size_t frame = depth; frame-- > 0;)
			text_format(&expected, "%" PRIx64 " %s\n", address_of(&app, frames[frame]),
				    frames[frame]);
		add_app_sample(r, text_string(&stack), 1);
	}
	save(r);
	assert_rows("perch script -F ip,sym --jobs 1", text_string(&expected));
	assert_rows("perch script -F ip,sym --jobs 3", text_string(&expected));
}

/* Unnamed addresses make enough rows for two parts, and the stacks enough paths for five slices. */
TEST(shortcuts_add_up_the_same_rows_on_any_grid_of_workers)
{
	enum {
		SAMPLES = 20000,
		CALLERS = 3,
		DEPTH = 4
	};
	const u64 unnamed = LOAD_ADDRESS + 0x100000;
	u64 seed = 3, below[CALLERS] = { 0 };
	AUTO_TEXT struct text expected = { 0 };

	r->has_stacks = true;
	start_app(r);
	add_mmap(r, TEST_PID, unnamed, 0x100000, 0, "/stripped", 0);
	for (int i = 0; i < SAMPLES; i++) {
		u64 chain[DEPTH + 1] = { CHAIN_USER, unnamed + 16 + random_below(&seed, 12000) };
		bool is_on_stack[CALLERS] = { 0 };

		for (int frame = 2; frame <= DEPTH; frame++) {
			u64 caller = random_below(&seed, frame == DEPTH ? 1 : frame);

			chain[frame] = unnamed + 1 + caller;
			is_on_stack[caller] = true;
		}
		for (int caller = 0; caller < CALLERS; caller++)
			below[caller] += is_on_stack[caller];
		add_sample(r, (struct sample_spec){ .ip = chain[1],
						    .chain = chain,
						    .chain_length = ARRAY_SIZE(chain) });
	}
	save(r);
	for (int caller = 0; caller < CALLERS; caller++)
		text_format(&expected, "%.2f%% 0.00%% [.] 0x%016x\n",
			    100.0 * below[caller] / SAMPLES, 1 + caller);
	assert_rows("perch report -s sym -g none --percent-limit 1 --jobs 12",
		    text_string(&expected));
	run("perch report --jobs 1 >alone && for jobs in 2 5 12; do "
	    "perch report --jobs $jobs | cmp - alone || exit; done");
	run("perch report --html alone.html --jobs 1 && perch report --html many.html --jobs 12 && "
	    "cmp alone.html many.html");
}

/* The periods and the ranks of the addresses do not fit in one word together. */
TEST(shortcuts_sort_many_rows_by_period_and_then_by_address)
{
	enum {
		ROWS = 40000,
		PERIODS = 4
	};
	const u64 unnamed = LOAD_ADDRESS + 0x100000;
	const u64 periods[PERIODS] = { BIT(54), 3, 2, 1 };
	AUTO_TEXT struct text expected = { 0 };

	start_app(r);
	add_mmap(r, TEST_PID, unnamed, 0x100000, 0, "/stripped", 0);
	for (u64 i = 0; i < ROWS; i++) {
		u64 row = i * 7919 % ROWS;

		add_sample(r, (struct sample_spec){ .ip = unnamed + 1 + row,
						    .period = periods[row ? 1 + row % 3 : 0] });
	}
	save(r);
	for (u64 period = 0; period < PERIODS; period++) {
		for (u64 row = 0; row < ROWS; row++) {
			if (period == (row ? 1 + row % 3 : 0))
				text_format(&expected, "%" PRIu64 " [.] 0x%016" PRIx64 "\n",
					    periods[period], 1 + row);
		}
	}
	assert_rows("perch report -F period,sym -s period,sym --jobs 1", text_string(&expected));
	assert_rows("perch report -F period,sym -s period,sym --jobs 3", text_string(&expected));
}

/* The rows are searched in slices, and the last one is in none of the first. */
TEST(shortcuts_keep_the_cursor_on_its_row_in_a_long_table)
{
	const u64 unnamed = LOAD_ADDRESS + 0x100000;

	start_app(r);
	add_app_sample(r, "leaf", 1000);
	add_mmap(r, TEST_PID, unnamed, 0x100000, 0, "/stripped", 0);
	for (u64 row = 1; row <= 1000; row++)
		add_sample(r, (struct sample_spec){ .ip = unnamed + row });
	save(r);
	assert_shows("report -s dso,sym --jobs 3", "<End>d", "> 0.05% [.] 0x00000000000003e8\n");
	assert_shows("report -s dso,sym --jobs 3", "<End>o\025sym<Enter>",
		     "> 0.05% [.] 0x00000000000003e8\n");
}

TEST(shortcuts_give_an_unnamed_address_one_row_for_each_mode)
{
	const u64 first = LOAD_ADDRESS + 0x100000, second = LOAD_ADDRESS + 0x200000;

	start_app(r);
	add_mmap(r, TEST_PID, first, 0x1000, 0, "/first", 0);
	add_mmap(r, TEST_PID, second, 0x1000, 0, "/second", 0);
	add_sample(r, (struct sample_spec){ .ip = first + 9, .period = 2 });
	add_sample(r, (struct sample_spec){ .ip = first + 8 });
	add_sample(r, (struct sample_spec){ .ip = 8, .mode = MODE_KERNEL, .period = 2 });
	add_sample(r, (struct sample_spec){ .ip = second + 8 });
	add_app_sample(r, "leaf", 2);
	save(r);
	assert_rows("perch report -F period,sym -s sym", "2 [.] leaf\n"
							 "2 [k] 0x0000000000000008\n"
							 "2 [.] 0x0000000000000008\n"
							 "2 [.] 0x0000000000000009\n");
}
