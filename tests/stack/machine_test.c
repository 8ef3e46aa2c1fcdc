#include "machine/address_space.h"
#include "support/test.h"

enum {
	ADDRESSES = 64,
	VERSIONS = 400
};

/* The model is an array with an object for each address, copied for each version. */
TEST(machine_every_old_address_space_stays_as_it_was)
{
	static u32 model[VERSIONS][ADDRESSES];
	struct address_spaces spaces = { 0 };
	u32 space[VERSIONS] = { EMPTY_SPACE };
	u64 seed = 4;

	memset(model[0], 0xff, sizeof(model[0]));
	for (u32 version = 1; version < VERSIONS; version++) {
		u64 from = version - 1 - random_below(&seed, MIN(version, 3));
		u64 start = random_below(&seed, ADDRESSES),
		    end = MIN(start + random_below(&seed, 12), ADDRESSES);
		u32 object = version % 7 ? version : NO_ID;

		space[version] = address_space_map(&spaces, space[from],
						   &(struct mapping){ start, end, object, object });
		for (u64 address = 0; address < ADDRESSES; address++)
			model[version][address] =
				address >= start && address < end ? object : model[from][address];
	}
	for (u32 version = 0; version < VERSIONS; version++) {
		for (u64 address = 0; address < ADDRESSES; address++) {
			const struct mapping *found =
				address_space_find(&spaces, space[version], address);

			assert_int_equal(found ? found->object : NO_ID, model[version][address]);
			assert_true(!found || found->bias == found->object);

			struct mapping range =
				address_space_range(&spaces, space[version], address);
			assert_true(range.start <= address && address < range.end);
			for (u64 other = range.start; other < MIN(range.end, ADDRESSES); other++)
				assert_int_equal(range.object, model[version][other]);
		}
	}
	address_spaces_deinit(&spaces);
}
