#include "analysis/data/interleaving.h"

enum {
	LEAST_REVISITED_LINES = 16
};

struct byte_users {
	s32 tid; /* the latest */
	bool is_used, is_common;
};

static u32 end_of(const struct line_access *access)
{
	return access->key.offset + MAX(access->key.size, 1);
}

void interleaving_add_line(struct interleaving *interleaving, const struct line_tally *tally,
			   const id_vector *accesses)
{
	AUTO_FREE struct byte_users *bytes = NEW_ARRAY(struct byte_users, tally->line_size);

	vector_each (id, accesses) {
		const struct line_access *access = &tally->accesses.items[*id];

		for (u32 offset = access->key.offset; offset < end_of(access); offset++) {
			struct byte_users *byte = &bytes[offset];

			byte->is_common |= byte->is_used && byte->tid != access->key.thread.tid;
			byte->is_used = true;
			byte->tid = access->key.thread.tid;
		}
	}
	vector_each (id, accesses) {
		const struct line_access *access = &tally->accesses.items[*id];
		struct code_habit *habit = dict_add(&interleaving->habits, access->key.code);

		for (u32 offset = access->key.offset; offset < end_of(access); offset++)
			habit->has_common_bytes |= bytes[offset].is_common;
		if (access->samples > 1 && habit->next_line != access->key.line + 1) {
			habit->next_line = access->key.line + 1;
			habit->revisited_lines++;
		}
	}
}

void interleaving_deinit(struct interleaving *interleaving)
{
	dict_deinit(&interleaving->habits);
}

bool code_interleaves(const struct interleaving *interleaving, struct location code)
{
	const struct code_habit *habit = dict_find(&interleaving->habits, code);

	return habit && !habit->has_common_bytes && habit->revisited_lines >= LEAST_REVISITED_LINES;
}
