/* `perch record -s` and `perch report -T`. */
#include "support/kernel.h"

static void add_read(struct recording *r, s32 tid, u64 value)
{
	struct bytes body = new_bytes(r);

	put(&body, TEST_PID, 4);
	put(&body, tid, 4);
	put(&body, value, 8);
	put(&body, 777, 8); /* the time enabled */
	put(&body, 1, 8);   /* the event's id */
	add_kernel_record(r, RECORD_READ, 0, TEST_PID, &body);
}

TEST(thread_counts_add_up_the_counters_of_all_cpus)
{
	add_event(r, (struct event_spec){ "faults", TYPE_SOFTWARE, SOFTWARE_PAGE_FAULTS,
					  .read_format = READ_TIME_ENABLED | READ_ID });
	add_sample(r, (struct sample_spec){ 0 });
	add_read(r, 10200, 5);
	add_read(r, 101, 12345678);
	add_read(r, 10200, 7);
	save(r);
	assert_contains(run("perch report -T").out, "# PID    TID    faults\n"
						    "  100  10200        12\n"
						    "  100    101  12345678\n");
	assert_contains(run("perch report -T --format json").out,
			"\"thread_counts\":[{\"pid\":100,\"tid\":10200,\"event\":\"faults\","
			"\"count\":12},");
	assert_lacks(run("perch report --format json").out, "thread_counts");
	assert_refused("perch report -T --format csv", "as text or JSON");
}

TEST(thread_counts_that_are_missing_get_a_notice)
{
	save_one_sample(r);
	run("perch report -T");
	assert_notice("no counts for threads; record with -s");
}

/* Each thread touches its own number of thousands of pages. */
static void build_toucher(void)
{
	write_text("touch.c",
		   "#include <pthread.h>\n"
		   "#include <sched.h>\n"
		   "#include <sys/mman.h>\n"
		   "#include <sys/wait.h>\n"
		   "#include <unistd.h>\n"
		   "void *touch(void *thousands) {\n"
		   "	long page = getpagesize(), size = (long)thousands * 1000 * page;\n"
		   "	char *p = mmap(0, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
		   "	madvise(p, size, MADV_NOHUGEPAGE);\n"
		   "	for (long i = 0; i < size; i += page) {\n"
		   "		p[i] = 1;\n"
		   "		if (i / page % 250 == 0) usleep(1);\n"
		   "	}\n"
		   "	return 0;\n"
		   "}\n"
		   "int main(void) {\n"
		   "	pthread_t one, two;\n"
		   "	if (!fork()) return touch((void *)3) != 0;\n"
		   "	pthread_create(&one, 0, touch, (void *)1);\n"
		   "	pthread_create(&two, 0, touch, (void *)2);\n"
		   "	touch((void *)4);\n"
		   "	pthread_join(one, 0);\n"
		   "	pthread_join(two, 0);\n"
		   "	wait(0);\n"
		   "}\n");
	run("cc -pthread touch.c -o toucher");
}

/* ThreadSanitizer gives the recorder's child a second thread, which ends with no count at exec. */
#define COUNTED "perch report -T | sed '1,/PID *TID/d' | awk '$3'"
#define THOUSANDS COUNTED " | awk '{ print int($4 / 1000) }' | sort"

TEST(thread_counts_include_the_first_thread)
{
	need_recording();
	build_toucher();
	assert_rows("perch record -s -e cpu-clock:u,page-faults:u ./toucher; " THOUSANDS,
		    "1\n2\n3\n4\n");
	assert_rows("perch record -s -i -e cpu-clock:u,page-faults:u ./toucher; " THOUSANDS, "4\n");
}

TEST(thread_counts_leave_out_threads_that_cannot_be_told_apart)
{
	need_recording();
	run("perch record -s sh -c 'spin 10; sleep 60 & echo $! >pid'; kill $(cat pid)");
	assert_notice("2 threads have no counts");
	assert_rows(COUNTED " | wc -l", "1\n");
}
