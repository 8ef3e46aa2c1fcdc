/* Stacks that the kernel, the CPU or perch has cut, and chains through code compiled at run time.
 */
#include "support/compiled.h"
#include "support/test.h"

#define JIT_CODE UINT64_C(0x50000000)

/* A chain of `length` frames: a recursion in walk(), and then `outermost`. */
static void add_chain(struct recording *r, size_t length, const char *outermost)
{
	AUTO_FREE u64 *chain = NEW_ARRAY(u64, length + 1);

	chain[0] = CHAIN_USER;
	for (size_t i = 1; i <= length; i++)
		chain[i] = address_of(&app, i < length ? "walk" : outermost);
	add_sample(r, (struct sample_spec){
			      .ip = chain[1], .chain = chain, .chain_length = length + 1 });
}

static void start_chains(struct recording *r)
{
	recording_deinit(r);
	r->has_stacks = true;
	start_app(r);
}

TEST(chain_that_only_seemed_to_be_at_the_limit_is_judged_like_any_other)
{
	for (int is_first = 0; is_first < 2; is_first++) {
		u64 chain[1 + 32] = { CHAIN_USER };

		start_chains(r);
		for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
			chain[i] = address_of(&app, "walk");
		chain[31] = CHAIN_USER; /* which leaves one frame of the user's */
		chain[0] = CHAIN_KERNEL;
		if (!is_first)
			add_chain(r, 45, "main");
		add_sample(r, (struct sample_spec){ .ip = chain[1],
						    .chain = chain,
						    .chain_length = ARRAY_SIZE(chain) });
		if (is_first)
			add_chain(r, 45, "main");
		save(r);
		run("perch report -g none");
		assert_notice("50.0% of the stacks end early or in junk");
	}
}

TEST(chain_at_the_limit_of_the_kernel_is_not_whole)
{
	static const size_t limits[] = { 32, 100, 127, 333, 1024 };

	array_each (limit, limits) {
		start_chains(r);
		add_chain(r, *limit - 1, "walk");
		add_chain(r, *limit, "walk");
		add_chain(r, *limit, "main");
		add_chain(r, 2, "main");
		save(r);
		for (int i = 0; i < 2; i++) {
			run("perch %s", i ? "script" : "report -g none");
			assert_notice("25.0% of the stacks were cut by the kernel:");
			assert_notice("sysctl kernel.perf_event_max_stack=");
		}
		assert_contains(run("perch doctor").out, "75.00% of the stacks are whole");
	}
	assert_string_equal(run("perch report -g none --max-stack 10").err, "");
}

TEST(chain_of_127_frames_is_whole_if_another_is_longer)
{
	start_chains(r);
	add_chain(r, 127, "walk");
	add_chain(r, 200, "main");
	add_chain(r, 127, "walk");
	save(r);
	assert_string_equal(run("perch report -g none").err, "");
}

TEST(chain_is_cut_at_the_depth_that_its_event_asks_for)
{
	enum {
		ATTRS_OFFSET = 24, /* of the field in the file's header */
		MAX_STACK_OFFSET = 108
	};

	start_chains(r);
	add_chain(r, 5, "walk");
	add_chain(r, 4, "walk");
	save(r);
	run("printf '\\5' | dd of=perf.data bs=1 conv=notrunc "
	    "seek=$(($(od -An -tu8 -j%d -N8 perf.data) + %d))",
	    ATTRS_OFFSET, MAX_STACK_OFFSET);
	run("perch report");
	assert_notice("50.0% of the stacks were cut at the depth that was asked for:");
}

TEST(chain_that_ends_in_jit_code_asks_for_frame_pointers)
{
	const u64 main = address_of(&app, "main"), leaf = address_of(&app, "leaf");
	const u64 chains[][4] = { { CHAIN_USER, JIT_CODE },
				  { CHAIN_USER, JIT_CODE, 0xdead },
				  { CHAIN_USER, leaf, JIT_CODE },
				  { CHAIN_USER, leaf, JIT_CODE, main } };

	start_chains(r);
	add_mmap(r, TEST_PID, JIT_CODE, 0x1000, 0, "//anon", 0);
	array_each (chain, chains)
		add_sample(r, (struct sample_spec){ .ip = (*chain)[1],
						    .chain = *chain,
						    .chain_length =
							    2 + !!(*chain)[2] + !!(*chain)[3] });
	save(r);
	run("perch report");
	assert_notice("75.0% of the stacks end early or in junk:");
	assert_notice("-XX:+PreserveFramePointer");
}

TEST(chain_that_fills_the_record_of_calls_is_not_whole)
{
	const u64 walk = address_of(&app, "walk"), chain[] = { CHAIN_USER, walk };
	const struct sample_spec sample = { .ip = walk, .chain = chain, .chain_length = 2 };
	struct bytes *capabilities = feature(r, FEATURE_CPU_PMU_CAPS);

	put(capabilities, 1, 4);
	put_string(capabilities, "branches");
	put_string(capabilities, "2");
	add_event(r,
		  (struct event_spec){ "cycles", .fields = SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK,
				       .branch_type = BRANCH_CALL_STACK });
	start_program(r, &app);
	add_branch_sample(r, sample, BRANCHES({ walk, walk }, { walk, walk }), false);
	add_branch_sample(r, sample, BRANCHES({ walk, walk }), false);
	save(r);
	run("perch script -F ip,sym");
	assert_notice("50.0% of the stacks were cut by the CPU:");
}

/* Starts a program with the function inner() inlined, and returns an address in that. */
static u64 start_inlining_program(struct recording *r)
{
	write_text("deep.c", "volatile int n;\n"
			     "static inline void inner(void) { n++; n++; }\n"
			     "void down(void) { inner(); }\n"
			     "int main(void) { return n; }\n");
	run("gcc -O1 -g -fcf-protection=none -no-pie deep.c -o deep");
	r->has_stacks = true;
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "deep");
	return symbol_extent("deep", "down").start + 6;
}

/* The recording is long enough for the DWARF to be loaded while later rounds are counted. */
TEST(chain_has_its_inlined_functions_in_every_round)
{
	const u64 chain[] = { CHAIN_USER, start_inlining_program(r) };

	for (int i = 1; i <= 250000; i++) {
		add_sample(r, (struct sample_spec){
				      .ip = chain[1], .chain = chain, .chain_length = 2 });
		if (i % 5000 == 0)
			end_round(r);
	}
	save(r);
	assert_rows("perch report -g none -s sym --jobs 1 | tee alone | grep inner",
		    "100.00% 0.00% [.] inner (inlined)\n");
	run("perch report -g none -s sym --jobs 3 | cmp - alone");
}

TEST(chain_can_outgrow_the_limit_with_its_inlined_functions)
{
	enum {
		LENGTH = 5000
	};
	AUTO_FREE u64 *chain = NEW_ARRAY(u64, LENGTH + 1);

	chain[0] = CHAIN_USER;
	chain[1] = start_inlining_program(r);
	for (size_t i = 2; i < LENGTH; i++)
		chain[i] = chain[1];
	chain[LENGTH] = symbol_extent("deep", "main").start + 1;
	add_sample(r, (struct sample_spec){
			      .ip = chain[1], .chain = chain, .chain_length = LENGTH + 1 });
	save(r);
	run("perch report -g none");
	assert_notice("100.0% of the stacks are too deep with their inlined functions:");
	assert_string_equal(run("perch report -g none --no-inline").err, "");
}
