#include "stack/stack_health.h"

#include "session/cures.h"

void stack_health_set_longest_chain(struct stack_health *health, size_t length)
{
	if (length <= health->longest_chain)
		return;
	health->longest_chain = length;
	vector_each (fault, &health->faults) {
		if (fault->key.end == STACK_CUT_BY_KERNEL)
			fault->samples = 0;
	}
	vector_each (fault, &health->if_not_cut) {
		stack_health_add(health, fault->key.object, fault->key.end, fault->samples);
		fault->samples = 0;
	}
}

void stack_health_take(struct stack_health *health, struct stack_health *more)
{
	stack_health_set_longest_chain(health, more->longest_chain);
	stack_health_set_longest_chain(more, health->longest_chain);
	health->stacks += more->stacks;
	health->was_completed |= more->was_completed;
	vector_each (fault, &more->faults) {
		if (fault->samples)
			stack_health_add(health, fault->key.object, fault->key.end, fault->samples);
	}
	vector_each (fault, &more->if_not_cut)
		dict_add(&health->if_not_cut, fault->key)->samples += fault->samples;
	stack_health_deinit(more);
}

void stack_health_deinit(struct stack_health *health)
{
	dict_deinit(&health->faults);
	dict_deinit(&health->if_not_cut);
}

const char *stack_end_description(enum stack_end end)
{
	static const char *const descriptions[STACK_ENDS] = {
		[STACK_TRUNCATED] = "are truncated",
		[STACK_GAP] = "are truncated early",
		[STACK_BROKEN] = "could not be unwound to the end",
		[STACK_MISLED] = "lead to a caller that cannot be",
		[STACK_ALTERNATE] = "end at a signal",
		[STACK_NO_REGISTER] = "need a register that was not recorded",
		[STACK_RETURNED] = "have no callers",
		[STACK_JUNK] = "end early or in junk",
		[STACK_CUT_BY_KERNEL] = "were cut by the kernel",
		[STACK_CUT_BY_EVENT] = "were cut at the depth that was asked for",
		[STACK_CUT_BY_CPU] = "were cut by the CPU",
		[STACK_TOO_DEEP] = "are too deep",
		[STACK_TOO_DEEP_INLINED] = "are too deep with their inlined functions",
		[STACK_UNSUPPORTED] = "were not unwound",
	};

	return descriptions[end];
}

static char *cure_for_truncation(const struct session *session, const struct stack_health *health)
{
	u32 size = 0;

	vector_each (event, &session_events(session)->all)
		size = MAX(size, event->attr.user_stack_size);
	if (size >= LARGEST_STACK_COPY)
		return string_format(
			"its frames outgrow the largest copy; use %sframe pointers and -g",
			health->was_completed ? "" : "--complete-stacks, or ");
	return string_format("its frames outgrow the copy; record with --call-graph dwarf,%u%s",
			     MIN(4 * size, LARGEST_STACK_COPY),
			     health->was_completed ? "" : ", or try --complete-stacks");
}

static char *cure_for_kernel_limit(const struct stack_health *health)
{
	enum {
		AMPLE = 1024,
		MOST_IN_SAMPLE = 8000 /* a record has at most 64 kB */
	};

	if (health->longest_chain >= MOST_IN_SAMPLE)
		return string_copy("no sample can hold more frames; only a shallower recursion "
				   "shows the outer callers");
	return string_format("the outermost frames are missing; run `sysctl "
			     "kernel.perf_event_max_stack=%zu` and record again",
			     MIN(MAX(4 * health->longest_chain, AMPLE), MOST_IN_SAMPLE));
}

static char *cure_for_missing_rules(const struct session *session, u32 object)
{
	if (object == NO_ID)
		return string_copy("no mapping was recorded for the code");

	struct image *image = session_image(session, object);
	if (session_object(session, object)->kind != OBJECT_ANONYMOUS && !image_binary(image))
		return cure_for_binary(session, object);
	return string_format("code without unwind tables; build it with "
			     "-fasynchronous-unwind-tables%s",
			     image_frame_table(image)
				     ? ", or give assembly code .cfi directives (where a fiber "
				       "begins, .cfi_undefined for the return address)"
				     : "");
}

char *cure_for_stacks(const struct session *session, const struct stack_health *health, u32 object,
		      enum stack_end end)
{
	static const char *const fixed_cures[STACK_ENDS] = {
		[STACK_GAP] =
			"the copy stops at a page that is not in memory, as in a large local array "
			"or during exec, so a larger one cannot help; use frame pointers and -g",
		[STACK_ALTERNATE] = "the handler runs on a stack of its own (sigaltstack), and no "
				    "copy holds the "
				    "interrupted one; use frame pointers and -g",
		[STACK_MISLED] =
			"its unwind tables do not fit the stack, as while an exception lands or in "
			"assembly that moves the stack pointer; use frame pointers and -g",
		[STACK_NO_REGISTER] =
			"its unwind tables use one; record without --user-regs, and for SVE code "
			"on Linux 6.1 or later, which has the vector length",
		[STACK_RETURNED] =
			"a precise sample of a return comes when the return address is gone; "
			"record with less precision, as with -e cycles:p",
		[STACK_JUNK] = "no frame pointers, in it or in a caller; build with "
			       "-fno-omit-frame-pointer, or record with --call-graph dwarf",
		[STACK_CUT_BY_EVENT] =
			"the outermost frames are missing; record with a larger max-stack, and "
			"raise kernel.perf_event_max_stack to match",
		[STACK_CUT_BY_CPU] = "its record of calls was full; use frame pointers and -g, or "
				     "record with --call-graph dwarf",
		[STACK_TOO_DEEP] = "perch keeps the innermost 8192 frames; only a shallower "
				   "recursion shows the outer callers",
		[STACK_TOO_DEEP_INLINED] = "perch keeps the innermost 8192 frames; --no-inline "
					   "leaves room for the rest",
		[STACK_UNSUPPORTED] =
			"only x86 and arm64 code is unwound; record with -g and frame pointers",
	};
	static_assert(MOST_FRAMES == 8192, "two of the cures name the limit");

	if ((end == STACK_JUNK || end == STACK_BROKEN) && object != NO_ID &&
	    object_is_jit(session_object(session, object)))
		return string_copy(
			"have the runtime keep frame pointers (java -XX:+PreserveFramePointer)");
	if (end == STACK_TRUNCATED)
		return cure_for_truncation(session, health);
	if (end == STACK_CUT_BY_KERNEL)
		return cure_for_kernel_limit(health);
	if (end == STACK_BROKEN)
		return cure_for_missing_rules(session, object);
	return string_copy(fixed_cures[end]);
}
