/* Recordings that begin in the middle: --switch-output and --overwrite. */
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "base/file.h"
#include "capture/prologue.h"
#include "support/hardware.h"
#include "support/kernel.h"

/* Each of the test's programs is busy in NAME_work until the file NAME.stop appears. */
static void build(const char *name, const char *flags)
{
	write_text("work.c", "#include <time.h>\n"
			     "#include <unistd.h>\n"
			     "__attribute__((noinline)) void WORK(void) {\n"
			     "	while (access(STOP, F_OK) && clock() < 60 * CLOCKS_PER_SEC)\n"
			     "		for (volatile int i = 0; i < 1000000; i++);\n"
			     "}\n"
			     "int main(void) { WORK(); }\n");
	run("cc -DWORK=%1$s_work -DSTOP='\"%1$s.stop\"' %2$s work.c -o %1$s", name, flags);
}

/* Runs a script under the recorder. `next` switches the file, and `give PID` waits for 50 ms of
 * CPU. */
static void record_script(const char *options, const char *script)
{
	write_text("job", "parts() { echo perf.data.2*; }\n"
			  "next() {\n"
			  "	old=$(parts); kill -USR2 $PPID\n"
			  "	while [ \"$(parts)\" = \"$old\" ]; do sleep 0.01; done\n"
			  "}\n"
			  "ticks() { cut -d' ' -f14 /proc/$1/stat; }\n"
			  "give() {\n"
			  "	goal=$(($(ticks $1) + 5))\n"
			  "	while [ $(ticks $1) -lt $goal ]; do sleep 0.01; done\n"
			  "}\n"
			  ". ./script\n");
	write_text("script", script);
	run("perch record -e cpu-clock:u -F 1000 %s sh job", options);
}

/* A line for each part, with the test's programs and functions that have samples in it. */
#define WORK_OF_PARTS                                                                              \
	"for part in perf.data.2*; do echo : $(perch report -i $part -F comm,sym | grep _work | "  \
	"sort); done"

TEST(part_has_the_names_and_files_of_processes_that_started_earlier)
{
	static const char *const options[] = { "--switch-output", "--switch-output -z",
					       "--switch-output=signal --overwrite" };

	need_recording();
	array_each (option, options) {
		build("first", "-Wl,--build-id=none");
		build("second", "-Wl,--build-id");
		record_script(*option, "./first & a=$!; give $a; rm first; next\n"
				       "./second & b=$!; give $a; give $b; rm second\n"
				       "touch first.stop; wait $a; next\n"
				       "give $b; touch second.stop; wait $b\n");
		assert_notice("samples to perf.data.2");
		assert_rows(WORK_OF_PARTS, ": first [.] first_work\n"
					   ": first [.] first_work second [.] second_work\n"
					   ": second [.] second_work\n");
		assert_lacks(last_result().err, "first");
		assert_lacks(run("perch report --tasks -i $(ls perf.data.2* | tail -1)").out,
			     "first");
		run("test ! -e perf.data; rm perf.data.2* *.stop");
	}
}

TEST(parts_have_each_sample_once_and_in_order)
{
	need_recording();
	run("perch record -e cpu-clock:u --switch-output=8K spin 600");
	assert_true(strtol(run("ls perf.data.2* | wc -l").out, NULL, 10) > 1);
	run("for part in perf.data.2*; do perch script --ns -F time -i $part; done | tr -d ' :' | "
	    "sort -c -u -g");
}

TEST(parts_follow_each_other_by_time)
{
	need_recording();
	record_script("--switch-output=1s", "until [ -e perf.data.2* ]; do sleep 0.05; done\n");
	run("ls perf.data.2??????????????? | sed -n 2p | grep .");
}

TEST(parts_beyond_the_newest_are_removed_with_their_kept_files)
{
	need_recording();
	build("first", "-Wl,--build-id=none");
	build("second", "-Wl,--build-id=none");
	record_script("--switch-output --switch-max-files 2",
		      "./first & give $!; touch first.stop; wait; rm first; next\n"
		      "./second & give $!; rm second; next; give $!; next\n"
		      "give $!; touch second.stop; wait\n");
	assert_rows(WORK_OF_PARTS, ": second [.] second_work\n: second [.] second_work\n");
	assert_rows("ls .debug/.recordings | grep -c -; grep -rl first_work .debug | wc -l",
		    "2\n0\n");
}

TEST(part_has_the_command_lines_and_the_waits_of_earlier_processes)
{
	need_recording();
	record_script("--switch-output --command-lines --off-cpu",
		      "sleep 61 & sleep 0.5; next; sleep 0.1; next; kill $!\n");
	run("ln -s $(ls perf.data.2* | sed -n 2p) perf.data; perch report --tasks -v");
	assert_contains(last_result().rows, "sleep 61\n");
	assert_lacks(last_result().rows, "sleep 0.5");
	/* It has no records in this part, and yet has waited throughout. */
	run("pid=$(perch report --tasks -v | awk '/sleep 61/ { print $1 }'); "
	    "perch report --waits | grep \"sleep ($pid)\"");
}

TEST(dated_name_is_not_given_to_what_is_no_plain_file)
{
	need_recording();
	assert_rows("perch record --timestamp-filename -o out true; ls | tr 0-9 N",
		    "out.NNNNNNNNNNNNNNNN\n");
	assert_refused("ln -s target link; perch record --switch-output -o link true",
		       "link is not a plain file");
	assert_refused("perch record --switch-output=5 true", "a size such as 100M");
	assert_refused("perch record --switch-output=0s true", "a size such as 100M");
	assert_refused("perch record --switch-max-files 3 true", "needs --switch-output");
	assert_refused("perch record --switch-output=1M --overwrite true", "does not grow");
}

TEST(request_for_a_part_does_not_end_a_plain_recording)
{
	need_recording();
	run("perch record sh -c 'kill -USR2 $PPID; spin 50'");
	assert_notice("SIGUSR2 was ignored");
	assert_contains(run("perch report -s comm").rows, "spin");
}

TEST(hangup_does_not_end_a_recording_under_nohup)
{
	need_recording();
	run("nohup perch record sh -c 'kill -HUP $PPID $$; spin 100'");
	assert_contains(run("perch report -s comm").rows, "spin");
}

TEST(part_without_records_is_complete)
{
	need_recording();
	record_script("-D 600000 --switch-output", "next\n");
	run("for part in perf.data.2*; do perch report -i $part; done");
	assert_notice("has no samples");
	assert_lacks(last_result().err, "incomplete");
}

TEST(overwriting_keeps_the_newest_samples_and_all_names)
{
	need_recording();
	run("cp $(which spin) early; cp early late; "
	    "taskset -c $(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status) "
	    "perch record --overwrite -m 4K -e cpu-clock:u -F 4000 sh -c './early 50; ./late %ld'",
	    sysconf(_SC_PAGESIZE) / 40);
	assert_lacks(last_result().err, "lost");
	assert_rows("perch report -q -F comm,sym --percent-limit 50", "late [.] burn\n");
	assert_lacks(run("perch report -F comm").out, "early");
	assert_lacks(last_result().err, "incomplete");
}

/*
 * A copy of the stack that just fits leaves no room for the rest of its sample. The kernel ends
 * the copy at the top of the address space, where the stack lies if addresses are not randomised,
 * so a long argument makes the stack deep enough.
 */
TEST(overwriting_says_when_a_buffer_cannot_hold_one_sample)
{
	long page = sysconf(_SC_PAGESIZE);

	need_recording();
	if (page > 32 << 10) /* no sample is that large */
		return;
	run_failing(1,
		    "perch record --overwrite -m 1 -e cpu-clock:u --call-graph dwarf,%ld touch ran",
		    page);
	assert_contains(last_result().err, "cannot hold one sample");
	run("! test -e ran && ! test -e perf.data");
	run("perch record --overwrite -m 1 -e cpu-clock:u --call-graph dwarf,%ld "
	    "spin 20 $(printf %%0%ldd 0)",
	    page - 8, page);
	assert_notice("smaller than its newest sample; raise -m");
}

/* Each mapping has a path of 2 KB, so their records take more than the recorder will hold. */
TEST(overwriting_keeps_the_names_when_their_history_is_cut)
{
	need_recording();
	write_text("churn.c",
		   "#include <fcntl.h>\n"
		   "#include <sys/mman.h>\n"
		   "#include <unistd.h>\n"
		   "int main(int argc, char **argv) {\n"
		   "	int fd = open(argv[1], O_RDONLY);\n"
		   "	for (int i = 0; i < 20000; i++) {\n"
		   "		munmap(mmap(0, 4096, PROT_EXEC, MAP_PRIVATE, fd, 0), 4096);\n"
		   "		if (i % 32 == 0) usleep(1000);\n"
		   "	}\n"
		   "}\n");
	build("first", "-Wl,--build-id=none");
	run("cc churn.c -o churn; d=$(printf %%0250d 0); d=$d/$d/$d/$d/$d/$d/$d/$d; mkdir -p $d; "
	    "cp churn $d; ln -s $d/churn deep");
	record_script("--overwrite", "./first & give $!; rm first; kill -STOP $!; ./churn deep\n"
				     "kill -CONT $!; give $!; touch first.stop; wait\n");
	assert_contains(run("perch report -F comm,sym").rows, "first [.] first_work\n");
	assert_in_range(strtol(run("wc -c <perf.data").out, NULL, 10), 1, 34 << 20);
}

/* Writes numbered records of any size as the kernel does, and checks what each copy gives back. */
TEST(backward_ring_gives_the_newest_whole_records_once)
{
	const size_t page = sysconf(_SC_PAGESIZE);
	AUTO_CLOSE int fd = memfd_create("ring", MFD_CLOEXEC);
	u64 seed = 5, head = 0;
	VECTOR(u16) sizes = { 0 };
	struct ring ring;

	assert_int_equal(ftruncate(fd, 2 * (off_t)page), 0);
	assert_true(ring_map(&ring, fd, page, true));

	u8 *mapping = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	for (int round = 0; round < 200; round++) {
		AUTO_TEXT struct text copy = { 0 };
		AUTO_TEXT struct text records = { 0 };
		size_t first_new = sizes.count;

		for (u64 left = random_below(&seed, page / 64); left; left--) {
			struct perf_event_header record[32] = {
				{ sizes.count, .size = 8 * (1 + random_below(&seed, 32)) }
			};

			head -= record->size;
			for (size_t i = 0; i < record->size; i++)
				mapping[page + (head + i) % page] = ((u8 *)record)[i];
			vector_push(&sizes, record->size);
		}
		((struct perf_event_mmap_page *)mapping)->data_head = head;

		size_t oldest = sizes.count, total = 0;
		while (oldest > first_new && total + sizes.items[oldest - 1] <= page)
			total += sizes.items[--oldest];
		assert_int_equal(ring_copy_backward(&ring, &copy), oldest > first_new);
		ring_reverse_records(&copy, &records);
		assert_int_equal(records.count, total);
		for (size_t at = 0; at < total; at += sizes.items[oldest++])
			assert_int_equal(record_at((u8 *)records.items + at, false).type, oldest);
	}
	munmap(mapping, 2 * page);
	ring_unmap(&ring);
	vector_deinit(&sizes);
}

enum {
	PAGES = 40
};

/* The inode that each page shows after the records so far. */
struct pages {
	u64 inodes[PAGES];
	size_t mappings;
	struct prologue *prologue;
};

static void map_pages(void *data, const struct record *record)
{
	struct pages *pages = data;
	struct side_band change;

	assert_true(side_band_read(&change, record));
	for (u64 page = 0; page < change.mmap.size; page++)
		pages->inodes[change.mmap.start + page] = change.mmap.inode;
	pages->mappings++;
	if (pages->prologue)
		prologue_note(pages->prologue, record, 0);
}

TEST(prologue_drops_only_the_mappings_that_others_hide)
{
	AUTO_HARDWARE struct hardware amd = { 0 };
	struct prologue prologue = { 0 };
	struct pages original = { .prologue = &prologue };
	struct writer writer;
	u64 seed = 9;

	build_amd();
	assert_string_equal(hardware_open(&amd, "cycles"), "");
	writer_init(&writer, "none", &amd.header);
	writer.observe = map_pages;
	for (u64 inode = 1; inode <= 2000; inode++) {
		struct pages replayed = { 0 };
		struct mmap_record mmap = { random_below(&seed, PAGES - 8),
					    1 + random_below(&seed, 8), .inode = inode,
					    .protection = PROT_EXEC,
					    .path = random_below(&seed, 2) ? "/lib" : "//anon" };

		writer.observer = &original;
		assert_null(writer_add_mmap(&writer, MODE_USER, TEST_PID, &mmap));
		if (inode % 200)
			continue;
		writer.observer = &replayed;
		assert_null(prologue_write_state(&prologue, &writer));
		assert_memory_equal(replayed.inodes, original.inodes, sizeof(original.inodes));
		assert_in_range(replayed.mappings, 1, 2 * PAGES);
	}
	assert_null(writer_close(&writer));
	prologue_deinit(&prologue);
}
