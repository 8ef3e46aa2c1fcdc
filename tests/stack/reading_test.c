/* Every form of perf.data gives the same answer, and a damaged one gives what it can. */
#include "base/file.h"
#include "perfdata/reader.h"
#include "support/test.h"

#define TWO_ROWS "75.00% app app [.] leaf\n25.00% app app [.] main\n"

static void add_two_rows(struct recording *r)
{
	start_app(r);
	for (int i = 0; i < 50; i++) {
		add_app_sample(r, "leaf", 30);
		add_app_sample(r, "main", 10);
	}
}

TEST(reading_file_pipe_and_standard_input)
{
	add_two_rows(r);
	save(r);
	assert_rows("perch report --stdio", TWO_ROWS);
	assert_string_equal(last_result().err, "");
	assert_rows("cat perf.data | perch report -i -", TWO_ROWS);
	r->is_pipe = true;
	write_recording(r, "pipe.data");
	assert_rows("perch report -i pipe.data", TWO_ROWS);
	assert_rows("perch report -i - < pipe.data", TWO_ROWS);
	assert_rows("rm perf.data; dd if=pipe.data bs=7 status=none | perch report", TWO_ROWS);
}

TEST(reading_zstd_records_may_span_chunks)
{
	static const size_t chunk_sizes[] = { 1, 13, 1000, 1 << 20 };
	static const u32 kinds[] = { RECORD_COMPRESSED, RECORD_COMPRESSED2 };

	add_two_rows(r);
	array_each (kind, kinds) {
		array_each (chunk_size, chunk_sizes) {
			r->compression = *kind;
			r->chunk_size = *chunk_size;
			r->is_pipe = *chunk_size == 13;
			save(r);
			assert_rows("perch report", TWO_ROWS);
			assert_string_equal(last_result().err, "");
		}
	}
}

TEST(reading_big_endian_writers_of_both_widths)
{
	for (int variant = 0; variant < 3; variant++) {
		*r = (struct recording){ .big_endian = true,
					 .has_32_bit_longs = variant == 1,
					 .is_pipe = variant == 2 };
		add_two_rows(r);
		save(r);
		assert_rows("perch report --header", TWO_ROWS);
		assert_contains(last_result().out, "# hostname : synthetic\n");
		assert_contains(last_result().out, "sample_id_all = 1");
		recording_deinit(r);
	}
}

TEST(reading_old_file_has_short_attributes_no_names_and_no_times)
{
	*r = (struct recording){ .attr_size = 64, .lacks_sample_id_all = true };
	add_event(r, (struct event_spec){ .flags = ATTR_EXCLUDE_GUEST });
	start_program(r, &app);
	add_stack(r, &app, "leaf", (struct sample_spec){ .time = 9 });
	add_comm(r, TEST_PID, TEST_PID, "renamed");
	add_stack(r, &app, "main", (struct sample_spec){ .time = 5 });
	save(r);
	assert_rows("perch script -F comm,event,ip,sym",
		    "app cycles:H: 7f0000001310 leaf\nrenamed cycles:H: 7f0000001010 main\n");
}

TEST(reading_what_is_newer_is_skipped)
{
	struct bytes body = new_bytes(r);

	r->attr_size = 400;
	put(feature(r, 40), 7, 8);
	put(feature(r, 200), 7, 8);
	add_two_rows(r);
	put(&body, 7, 8);
	add_kernel_record(r, 50, 0, TEST_PID, &body);
	add_record(r, 9999, 0, &body);
	save(r);
	assert_rows("perch report", TWO_ROWS);
	assert_string_equal(last_result().err, "");
	assert_contains(run("perch report --stats").rows, "UNKNOWN events: 2");
}

TEST(reading_directory_is_put_in_time_order_across_its_files)
{
	add_event(r, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE });
	start_thread_file(r);
	start_thread_file(r);
	add_stack(r, &app, "leaf", (struct sample_spec){ .time = 3 * NS_PER_SECOND });
	end_round(r);
	end_round(r);
	start_thread_file(r);
	start_program(r, &app);
	add_stack(r, &app, "main", (struct sample_spec){ .time = 2 * NS_PER_SECOND });
	save(r);
	assert_rows("perch script -F time,ip,sym",
		    "2.000000: 7f0000001010 main\n3.000000: 7f0000001310 leaf\n");
	r->compression = RECORD_COMPRESSED2;
	r->chunk_size = 50;
	save(r);
	assert_rows("mv perf.data/data.1 perf.data/data.10; perch report -s sym",
		    "50.00% [.] leaf\n50.00% [.] main\n");
}

/* More than fits in memory waits for the mapping that the last file has. */
TEST(reading_large_input_without_rounds_is_evicted_and_read_again)
{
	struct bytes stack = new_bytes(r);

	add_event(r,
		  (struct event_spec){ "cpu-clock", TYPE_SOFTWARE, .fields = SAMPLE_STACK_USER });
	put(&stack, 60000, 8);
	text_repeat(&stack.text, '\0', 60008);
	for (u64 i = 0; i < 1000; i++)
		add_stack(r, &app, i % 4 ? "leaf" : "main",
			  (struct sample_spec){ .time = 9 * NS_PER_SECOND - i,
						.after_chain = &stack });
	text_deinit(&stack.text);
	start_program(r, &app);
	save(r);
	assert_rows("perch report --jobs 3", TWO_ROWS);
	r->is_pipe = true;
	save(r);
	assert_rows("cat perf.data | perch report --jobs 3", TWO_ROWS);
	assert_rows("cat perf.data | perch script --ns -F time,ip,sym | sed -n '1p;$p;$='",
		    "8.999999001: 7f0000001310 leaf\n9.000000000: 7f0000001010 main\n1000\n");
}

TEST(reading_counts_the_large_samples_that_a_cut_has_left_whole)
{
	struct bytes stack = new_bytes(r);

	add_event(r,
		  (struct event_spec){ "cpu-clock", TYPE_SOFTWARE, .fields = SAMPLE_STACK_USER });
	start_program(r, &app);
	put(&stack, 20000, 8);
	text_repeat(&stack.text, '\0', 20008);
	for (u64 i = 0; i < 50; i++)
		add_stack(r, &app, "leaf", (struct sample_spec){ .after_chain = &stack });
	text_deinit(&stack.text);
	r->is_pipe = true;
	save(r);
	assert_rows("perch report -F sample,sym", "50 [.] leaf\n");
	assert_rows("truncate -s -50000 perf.data && perch report -F sample,sym", "47 [.] leaf\n");
	assert_notice("it ends in the middle of a record");
}

/* Stretches of tiny, middling and large samples. Returns the rows of a report by event. */
static char *add_samples_of_all_sizes(struct recording *r)
{
	const size_t stack_sizes[] = { 0, 200, 30000 }, stretches[] = { 30000, 900, 150 };
	u64 seed = 11, counts[ARRAY_SIZE(stack_sizes)] = { 0 };

	add_event(r, (struct event_spec){ "tiny", TYPE_SOFTWARE });
	add_event(r, (struct event_spec){ "middling", TYPE_SOFTWARE, .fields = SAMPLE_STACK_USER });
	add_event(r, (struct event_spec){ "large", TYPE_SOFTWARE, .fields = SAMPLE_STACK_USER });
	start_program(r, &app);
	for (u32 round = 0; round < 15; round++) {
		u32 event = round % ARRAY_SIZE(stack_sizes);
		struct bytes stack = new_bytes(r);

		if (event) {
			put(&stack, stack_sizes[event], 8);
			text_repeat(&stack.text, '\0', (long)stack_sizes[event] + 8);
		}
		for (u64 left = 1 + random_below(&seed, 2 * stretches[event]); left;
		     left--, counts[event]++)
			add_stack(r, &app, "leaf",
				  (struct sample_spec){ event, .after_chain = &stack });
		text_deinit(&stack.text);
		end_round(r);
	}
	return string_format("%" PRIu64 " [.] leaf\n%" PRIu64 " [.] leaf\n%" PRIu64 " [.] leaf\n",
			     counts[0], counts[1], counts[2]);
}

TEST(reading_loses_no_record_between_mapped_and_copied_stretches)
{
	AUTO_FREE char *rows = add_samples_of_all_sizes(r);

	r->is_pipe = true;
	save(r);
	assert_rows("perch report -F sample,sym --jobs 1", rows);
	assert_rows("perch report -F sample,sym --jobs 3", rows);
	run("perch script -F time,event >mapped && cat perf.data | perch script -F time,event | "
	    "cmp - mapped");
}

TEST(reading_a_mapped_recording_that_is_cut_meanwhile_is_an_error)
{
	free(add_samples_of_all_sizes(r));
	save(r);
	try_run("{ perch script; echo $? >status; } | { head -c 1; : >perf.data; cat; } "
		">/dev/null; cat status");
	assert_string_equal(last_result().out, "1\n");
	assert_notice("changed while it was being read");
}

TEST(reading_gives_the_samples_before_an_error_on_any_number_of_workers)
{
	struct bytes attribute = new_bytes(r);

	add_two_rows(r);
	end_round(r);
	end_round(r);
	put(&attribute, TYPE_SOFTWARE, 4);
	put(&attribute, 60000, 4);
	add_record(r, RECORD_ATTR, 0, &attribute);
	r->is_pipe = true;
	save(r);
	for (int jobs = 1; jobs <= 3; jobs++) {
		try_run("perch script -F time --jobs %d | wc -l", jobs);
		assert_string_equal(last_result().out, "100\n");
		assert_notice("error: perf.data: ");
	}
}

/* The table of hot addresses grows several times, and then has no room for many of them. */
TEST(reading_counts_each_of_very_many_addresses)
{
	enum {
		ADDRESSES = 150000,
		CODE = 0x10000000
	};

	add_event(r, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE });
	add_mmap(r, TEST_PID, CODE, CODE, 0, "/missing", 0);
	for (u64 period = 1; period <= 2; period++) {
		for (u64 i = 0; i < ADDRESSES; i++)
			add_sample(r, (struct sample_spec){ .ip = CODE + 3 * i, .period = period });
	}
	save(r);
	assert_rows("perch report -q -F sample,period,sym --jobs 5 | awk 'NF { print $1, $2 }' | "
		    "uniq -c",
		    "150000 2 3\n");
	assert_rows("perch report -q -F sample,period,sym --jobs 1 | awk 'NF { print $1, $2 }' | "
		    "uniq -c",
		    "150000 2 3\n");
}

static void put_words(struct bytes *bytes, const u64 *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(bytes, words[i], 8);
}

TEST(reading_every_sample_field_is_in_its_place)
{
	const u64 branches[] = { 1, 0, 0x10, 0x20, 0, 3 }, user_registers[] = { 2, 0xa, 0xb },
		  stack[] = { 8, 0, 8 };
	const u64 rest[] = { 5 | UINT64_C(6) << 32 | UINT64_C(7) << 48,
			     0x68100142,
			     0,
			     2,
			     0xc,
			     0xd,
			     0xbeef,
			     1,
			     2 << 20,
			     4096,
			     0 };
	struct bytes tail = new_bytes(r);

	r->has_stacks = true;
	put_string(feature(r, FEATURE_ARCH), "x86_64");
	add_event(r, (struct event_spec){ "raw", TYPE_RAW,
					  .fields = (BIT(25) - 1) &
						    ~(u64)(SAMPLE_READ | SAMPLE_WEIGHT),
					  .branch_type = BRANCH_HW_INDEX | BRANCH_COUNTERS,
					  .registers = 1 | 1 << 7 });
	start_program(r, &app);
	put(&tail, 4, 4);
	put(&tail, 0, 4);
	put_words(&tail, branches, ARRAY_SIZE(branches));
	put_words(&tail, user_registers, ARRAY_SIZE(user_registers));
	put_words(&tail, stack, ARRAY_SIZE(stack));
	put_words(&tail, rest, ARRAY_SIZE(rest));
	add_stack(r, &app, "leaf",
		  (struct sample_spec){
			  .cpu = 3, .period = 9, .address = 0xda7a, .after_chain = &tail });
	text_deinit(&tail.text);
	save(r);
	assert_rows("perch script -G -F +iregs,+uregs,-dso",
		    "app 100 [003] 1.000002: 9 raw: da7a 68100142 |OP LOAD|LVL L1 hit|SNP None|TLB "
		    "L1 or L2 hit|LCK No|BLK N/A 5 6 7 "
		    "7f0000001310 leaf+0x10 ABI:2 AX:0xc SP:0xd ABI:2 AX:0xa SP:0xb beef 2M 4K\n");
}

TEST(reading_aux_trace_is_skipped_with_a_notice)
{
	struct bytes body = new_bytes(r);

	start_app(r);
	add_app_sample(r, "leaf", 3);
	put(&body, 300000, 8);
	text_repeat(&body.text, '\0', 32);
	add_record(r, RECORD_AUXTRACE, 0, &body);
	text_repeat(&vector_last(&r->files)->text, '\t', 300000);
	add_app_sample(r, "main", 1);
	save(r);
	assert_rows("perch report --itrace=e", TWO_ROWS);
	assert_notice("AUX trace");
	assert_refused("perch report --itrace=i100", "not decoded");
}

TEST(reading_lost_samples_are_counted_and_told)
{
	struct bytes body = new_bytes(r);

	add_two_rows(r);
	put(&body, 25, 8);
	add_kernel_record(r, RECORD_LOST_SAMPLES, 0, TEST_PID, &body);
	save(r);
	assert_contains(run("perch report").out, "# Total Lost Samples: 25\n");
	assert_notice("25 samples (20.0%) were lost");
	assert_rows("perch report --stats",
		    "Aggregated stats:\nTOTAL events: 103\nCOMM events: 1 ( 1.0%)\nSAMPLE events: "
		    "100 (97.1%)\n"
		    "MMAP2 events: 1 ( 1.0%)\nLOST_SAMPLES events: 1 ( 1.0%)\n"
		    "cpu-clock stats:\nSAMPLE events: 100\nLOST_SAMPLES events: 25\n");
}

TEST(reading_cut_or_unfinished_file_gives_its_whole_records)
{
	add_two_rows(r);
	save(r);
	run("head -c 3000 perf.data > cut.data && perch report -i cut.data -s sym");
	assert_contains(last_result().rows, "[.] leaf");
	assert_notice("cut.data is incomplete: it ends in the middle of a record");
	run("dd if=/dev/zero of=cut.data bs=8 seek=6 count=1 conv=notrunc status=none && perch "
	    "report -i cut.data -s sym");
	assert_contains(last_result().rows, "[.] leaf");
	assert_notice("recorder did not finish");
}

TEST(reading_other_files_are_refused_by_name)
{
	assert_refused("perch report", "perf.data: No such file");
	assert_refused(": > empty; perch report -i empty", "empty: it is empty");
	assert_refused("seq 100 > text; perch script -i text", "text: not a perf.data file");
	assert_refused("mkdir folder; perch report -i folder",
		       "folder: it is a directory with no recording");
}

TEST(reading_corrupt_bytes_never_crash)
{
	static const char *const commands[] = { "report --header -H", "script --show-mmap-events",
						"report -g fractal" };
	AUTO_TEXT struct text bytes = { 0 };
	u64 seed = 5;

	r->has_stacks = true;
	add_two_rows(r);
	set_core_pmus(r, (const char *const[]){ "big", "little", NULL });
	for (int round = 0; round < 90; round++) {
		r->is_pipe = round % 2;
		save(r);
		bytes.count = 0;
		assert_true(file_read_path("perf.data", 1 << 20, &bytes));
		for (int i = 0; i < 4; i++) {
			size_t at = random_below(&seed, 600);

			bytes.items[i % 2 ? at : bytes.count - 1 - at] =
				(char)(i < 2 ? 0xff : random_below(&seed, 256));
		}
		write_bytes("perf.data", bytes.items, bytes.count);

		struct result result = try_run("perch %s", commands[round % 3]);
		assert_true(result.status == 0 ||
			    (result.status == 1 && strstr(result.err, "perf.data")) ||
			    strstr(result.err, "was not recorded"));
	}
}

TEST(reading_directory_tells_of_the_parts_that_it_lacks)
{
	struct bytes index = new_bytes(r);

	start_app(r);
	put(&index, 3, 8);
	for (u64 ring = 0; ring < 3; ring++) {
		const u64 entry[] = { 1, ring, ring, TEST_PID };

		array_each (field, entry)
			put(&index, *field, 8);
	}
	add_record(r, RECORD_ID_INDEX, 0, &index);
	for (int part = 0; part < 3; part++) {
		start_thread_file(r);
		add_app_sample(r, "leaf", 1);
	}
	save(r);
	assert_string_equal(run("perch report").err, "");
	assert_rows("mv perf.data/data.1 .; perch report -F sample,sym", "2 [.] leaf\n");
	assert_notice("it lacks 1 of its 3 parts (33.3%), data.1, ");
	run("mv data.1 perf.data; rm perf.data/data.2; perch script");
	assert_notice("it lacks 1 of its 3 parts (33.3%), data.2, ");
}

/* Opens perf.data, runs the command, and reads on to the end. */
static void assert_reading_after(const char *command, const char *message)
{
	struct notices notices = { 0 };
	struct reader reader;
	struct error *error;
	struct run records;

	assert_null(reader_open(&reader, "perf.data", false, &notices));
	run("%s", command);
	do
		error = reader_next(&reader, &records);
	while (!error && records.records.size);
	assert_string_equal(error ? error->message : "", message);
	error_destroy(error);
	reader_close(&reader);
	notices_deinit(&notices);
}

TEST(reading_fails_if_the_recording_changes_meanwhile)
{
	static const char *const changes[] = {
		"truncate -s 300 perf.data",
		": >perf.data",
		"echo more >>perf.data",
		"printf x | dd of=perf.data bs=1 seek=400 conv=notrunc",
	};

	save_one_sample(r);
	array_each (change, changes) {
		save(r);
		run("touch -d yesterday perf.data");
		assert_reading_after(*change, "perf.data: it changed while it was being read");
	}
	save(r);
	assert_reading_after("mv perf.data perf.data.old; echo new >perf.data", "");
	r->is_pipe = true;
	save(r);
	assert_reading_after("printf '\\104\\0\\0\\0\\0\\0\\10\\0' >>perf.data", "");
}
