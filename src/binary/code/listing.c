#include "binary/code/listing.h"

static void cover_up_to(struct listing *listing, size_t offset)
{
	if (offset > listing->covered)
		vector_push(listing->instructions,
			    { .address = listing->code->address + listing->covered,
			      .size = offset - listing->covered,
			      .text = BAD_INSTRUCTION });
	listing->covered = offset;
}

void listing_add(struct listing *listing, size_t offset, struct instruction instruction)
{
	cover_up_to(listing, offset);
	vector_push(listing->instructions, instruction);
	listing->covered += instruction.size;
}

void listing_finish(struct listing *listing)
{
	cover_up_to(listing, listing->code->bytes.size);
}
