/* Which members count as used together, and when an order is worth proposing. */
#include "advise/programs.h"

#define SPREAD                                                                                     \
	"struct s { long a; char c1[120]; long b; char c2[120]; long c; char c3[120]; long d;\n"   \
	"           struct s *next; } __attribute__((aligned(64)));\n"

/* The cache line of a member in the proposal for `struct s`. */
static u64 line_of(const char *name)
{
	json_auto_t *types = ask_advice("s");
	const json_t *members =
		json_object_get(json_object_get(json_array_get(types, 0), "after"), "members");

	for (size_t i = 0; i < json_array_size(members); i++) {
		if (string_equals(string_at(json_array_get(members, i), "name"), name))
			return count_at(json_array_get(members, i), "offset") / 64;
	}
	fail_msg("no member is called %s", name);
	return 0;
}

TEST(members_count_although_no_sample_fell_on_them)
{
	start_source(r, GCC, SPREAD "long use(struct s *p) { return p->a + p->b + p->c; }\n");
	add_samples_at(r, "use", "0x80(%rdi)", 0, 100);
	save(r);
	assert_outcome("s", "reorder: a b c c1 c2 c3 d next, 448");
}

TEST(members_under_a_condition_stay_with_their_hot_neighbours)
{
	start_source(r, GCC,
		     "struct s { long a; char c1[120]; long b, maybe; char c2[120]; };\n"
		     "long use(struct s *p, long n) { n += p->a + p->b; if (n) p->maybe = n; "
		     "return n; }\n");
	add_samples_at(r, "use", "0x80(%rdi)", 0, 100);
	save(r);
	assert_outcome("s", "reorder: a b maybe c1 c2, 264");
}

TEST(members_that_a_callee_gets_by_address_count)
{
	start_source(r, GCC,
		     SPREAD "void lock(void *); long use(struct s *p) { long n = p->b; "
			    "lock(&p->c); return n; }\n");
	add_samples_at(r, "use", "0x80(%rdi)", 0, 100);
	save(r);
	assert_int_equal(line_of("b"), line_of("c"));
}

TEST(a_rare_branch_is_no_reason_to_reorder)
{
	start_source(r, GCC,
		     SPREAD
		     "long use(struct s *p) { long n = p->b; if (n < 0) p->c++; return n; }\n");
	add_samples_at(r, "use", "0x80(%rdi)", 0, 1000);
	add_samples_at(r, "use", "0x100(%rdi)", 0, 1);
	save(r);
	assert_contains(outcome_for("s"), "good:");
}

TEST(the_loops_of_one_function_get_a_line_each)
{
	record_uses(GCC, "struct s { long a0, b0, a1, b1, a2, b2, a3, b3, a4, b4, a5, b5, a6, b6, "
			 "a7, b7; }\n"
			 "	__attribute__((aligned(64)));\n"
			 "#define SUM(p, x) p.x##0 + p.x##1 + p.x##2 + p.x##3 + p.x##4 + p.x##5 + "
			 "p.x##6 + p.x##7\n"
			 "long use(struct s **all, long n) { long sum = 0;\n"
			 "	for (long i = 0; i < n; i++) { struct s *p = all[i]; sum += "
			 "SUM((*p), a); }\n"
			 "	for (long i = 0; i < n; i++) { struct s *p = all[i]; sum *= "
			 "SUM((*p), b); }\n"
			 "	return sum; }\n");
	assert_outcome("s", "reorder: a0 a1 a2 a3 a4 a5 a6 a7 b0 b1 b2 b3 b4 b5 b6 b7, 128");
	assert_contains(run("perch advise").rows, "2 -> 1 use, loop at app.src:5\n");
	assert_contains(last_result().rows, "2 -> 1 use, loop at app.src:6\n");
}

TEST(the_hotter_use_wins_a_member_that_two_want)
{
	static const char source[] =
		"struct s { long x[7]; char c1[72]; long both; char c2[56]; long y[7]; } "
		"__attribute__((aligned(64)));\n"
		"long use_x(struct s *p, long i) { return p->both + p->x[i]; }\n"
		"long use_y(struct s *p, long i) { return p->both + p->y[i]; }\n";

	start_source(r, GCC, source);
	add_samples_at(r, "use_x", "0x80(%rdi)", 0, 20);
	add_samples_at(r, "use_y", "0x80(%rdi)", 0, 80);
	save(r);
	assert_int_equal(line_of("both"), line_of("y"));
}

TEST(an_index_into_a_large_array_is_one_line_wherever_it_lies)
{
	record_uses(GCC,
		    "struct s { long mask, count; long table[500]; };\n"
		    "long use(struct s *p, long i) { return p->table[i & p->mask] + p->count; }\n");
	assert_contains(outcome_for("s"), "good:");
	assert_contains(run("perch advise s").rows, " 2 2.0 use, at");
	assert_lacks(last_result().out, "Cold bulk");
}

TEST(objects_from_malloc_straddle_cache_lines)
{
	record_uses(GCC, "struct s { long a; long cold[5]; long b; };\n"
			 "long use(struct s *p) { return p->a + p->b; }\n");
	assert_outcome("s", "reorder: a b cold, 56");
	assert_contains(run("perch advise").rows, " 1 -> 1 1.8 -> 1.0 use");
}

TEST(a_struct_of_whole_cache_lines_may_be_aligned_by_its_allocator)
{
	record_uses(GCC, "struct s { long a; long cold[6]; long b; };\n"
			 "long use(struct s *p) { return p->a + p->b; }\n");
	assert_outcome("s", "good: a cold b, 64");
	assert_contains(run("perch advise s").rows,
			"aligned to 64, its hot code touches 75% more lines on average.\n");
}

TEST(the_holes_of_a_single_variable_do_not_matter)
{
	record_uses(GCC, "struct s { char a; long b; char c; long d; char e; } only;\n"
			 "long use(void) { return only.b + only.d; }\n");
	assert_contains(outcome_for("s"), "good:");
}

TEST(a_proposal_that_hardly_matters_is_shown_only_on_request)
{
	start_source(r, GCC,
		     SPREAD "struct t { long a; char cold[200]; long b; } only;\n"
			    "long use_one(struct s *p) { return p->b; }\n"
			    "long use_two(struct s *p) { return p->b + p->c; }\n"
			    "long use_variable(void) { return only.a + only.b; }\n");
	add_samples_at(r, "use_one", "0x80(%rdi)", 0, 30);
	add_samples_at(r, "use_two", "0x80(%rdi)", 0, 15);
	add_samples_at(r, "use_variable", "<only>", 0, 55);
	save(r);
	assert_contains(run("perch advise --percent-limit 20").rows,
			"Little to gain: it is a single variable");
	assert_contains(last_result().rows, "Little to gain: another order would help too few");
	assert_contains(outcome_for("s"), "reorder:");
	assert_contains(run("perch advise t").rows, "- The samples are in a single variable.");
}

static void save_queue(struct recording *r, s32 consumer)
{
	start_source(
		r, GCC,
		"struct s { long head; char pad[56]; long tail; } __attribute__((aligned(64)));\n"
		"void push(struct s *p) { p->head = p->tail + 1; }\n"
		"void pop(struct s *p) { p->tail = p->head - 1; }\n");
	add_comm(r, TEST_PID, consumer, "app");
	add_samples_at(r, "push", "0x40(%rdi)", TEST_PID, 50);
	add_samples_at(r, "pop", "0x40(%rdi)", consumer, 50);
	save(r);
}

TEST(members_that_one_thread_writes_come_together)
{
	save_queue(r, TEST_PID);
	assert_outcome("s", "reorder: head tail pad, 128");
}

TEST(members_that_different_threads_write_stay_apart)
{
	save_queue(r, TEST_PID + 1);
	assert_outcome("s", "good: head pad tail, 128");
	assert_contains(run("perch advise s").rows, "- Several threads use head and tail");
}
