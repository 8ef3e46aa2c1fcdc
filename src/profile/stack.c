#include "profile/stack.h"

#include "perfdata/branch.h"

/* The CPU's record of the calls that have not returned, innermost first. */
static size_t list_recorded_calls(const struct sample *sample, struct stack_frame *frames,
				  size_t most)
{
	size_t count = MIN(sample_branch_count(sample), most);

	for (size_t i = 0; i < count; i++)
		frames[i] = (struct stack_frame){ sample_branch(sample, i).from, MODE_USER };
	return count;
}

size_t stack_of(const struct sample *sample, struct stack_frame *frames, size_t most)
{
	bool has_calls = sample->extras.branches_are_calls && sample_branch_count(sample);
	enum cpu_mode mode = MODE_USER;
	size_t count = 0;

	for (size_t at = 0; at < sample->chain.size && count < most; at += sizeof(u64)) {
		u64 word = load_u64(sample->chain.bytes + at, sample->big_endian);

		if (word < CHAIN_FIRST_MARKER && mode == MODE_USER && has_calls) {
			frames[count++] = (struct stack_frame){ word, mode };
			return count + list_recorded_calls(sample, frames + count, most - count);
		}
		if (word < CHAIN_FIRST_MARKER)
			frames[count++] = (struct stack_frame){ word, mode };
		else if (word == CHAIN_USER)
			mode = MODE_USER;
		else if (word == CHAIN_KERNEL)
			mode = MODE_KERNEL;
		else if (word == CHAIN_HYPERVISOR)
			mode = MODE_HYPERVISOR;
		else if (word == CHAIN_USER_DEFERRED)
			break;
		else
			return 0; /* after an unknown marker, no address can be trusted */
	}

	/* A copy of the user stack takes the place of the chain, even of its first frame. */
	if (!count && most && sample->extras.user_stack.size)
		frames[count++] = (struct stack_frame){ sample->ip, sample_mode(sample) };
	return count;
}
