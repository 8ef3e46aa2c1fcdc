/* Finds a binary's variables from the mapping of its code. */
#include <sys/mman.h>

#include "session/sample_access.h"

/* How many mappings may lie between a binary's code and its data. */
enum {
	MOST_STEPS_DOWN = 6
};

struct data_search {
	const struct session *session;
	u64 address;
	bool is_anonymous; /* a recorded mapping shows that no bytes of a file are there */
	struct location *found;
};

static bool is_code_of_file(const struct session *session, const struct mapping *mapping)
{
	return mapping->object != NO_ID && mapping->protection & PROT_EXEC &&
	       session_object(session, mapping->object)->kind == OBJECT_FILE;
}

/* Neighbouring segments may share a page of the file, so only that of the code gives the bias. */
static bool find_load_bias(const struct elf_file *file, const struct mapping *code, u64 *bias)
{
	vector_each (segment, &file->segments) {
		if (segment->is_code && segment->offset < code->end + code->bias &&
		    segment->offset + segment->file_size > code->start + code->bias) {
			*bias = segment->offset - code->bias - segment->address;
			return true;
		}
	}
	return false;
}

static void search_binary(const struct data_search *search, const struct mapping *code)
{
	const struct elf_file *file = image_binary(session_image(search->session, code->object));
	u64 bias, found_again;

	if (!file || !find_load_bias(file, code, &bias))
		return;
	vector_each (segment, &file->segments) {
		u64 linked = search->address - bias, into = linked - segment->address;

		if (into >= segment->memory_size ||
		    (search->is_anonymous && into < segment->file_size))
			continue;
		/* Zero-filled data has an offset only if no other segment has that one. */
		if (elf_file_address(file, segment->offset + into, &found_again) &&
		    found_again == linked)
			*search->found = (struct location){ segment->offset + into, code->object,
							    MODE_USER };
	}
}

struct location locate_data(const struct session *session, const struct locator *locator,
			    enum cpu_mode mode, u64 address)
{
	const struct address_spaces *spaces = &locator->machine->spaces;
	struct location location = locator_locate(locator, mode, address);
	struct data_search search = { session, address, location.object != NO_ID, &location };
	u32 space = locator_space(locator, mode);

	if (mode != MODE_USER ||
	    (search.is_anonymous &&
	     session_object(session, location.object)->kind != OBJECT_ANONYMOUS))
		return location;

	const struct mapping *below = address_space_find_before(spaces, space, address);
	for (int left = MOST_STEPS_DOWN; left && below && !is_code_of_file(session, below); left--)
		below = address_space_find_before(spaces, space, below->start);
	if (below && is_code_of_file(session, below))
		search_binary(&search, below);
	if (location.object != NO_ID)
		return location;

	const struct mapping *above = address_space_find_from(spaces, space, address);
	if (above && is_code_of_file(session, above))
		search_binary(&search, above);
	return location;
}
