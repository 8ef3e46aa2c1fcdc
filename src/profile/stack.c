#include "profile/stack.h"

size_t stack_of(const struct sample *sample, struct stack_frame frames[MOST_FRAMES], size_t most)
{
	enum cpu_mode mode = MODE_USER;
	size_t count = 0;

	for (size_t at = 0; at < sample->chain.size && count < most; at += sizeof(u64)) {
		u64 word = load_u64(sample->chain.bytes + at, sample->big_endian);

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
