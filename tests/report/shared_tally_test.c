/* Which worker gets which samples is a matter of chance, so this test deals them out itself. */
#include "cli/commands/input.h"
#include "session/feed.h"
#include "support/test.h"
#include "tally/shard.h"

enum {
	WORKERS = 64, /* of which only a few count */
	SHARDS = 4,
	STACKS = 3000, /* together more than a shard may keep */
	DEPTH = 100,
	ADDRESSES = 30000,
	ROUNDS = 3,
	THREADS = 2
};

#define STRIPPED (LOAD_ADDRESS + 0x100000)

static u64 offset_in(u64 stack, u64 frame)
{
	return frame ? stack * frame % 509 : stack;
}

struct dealing {
	struct session *session;
	struct tally_options options;
	struct shared_tally *shared;
	struct tally tally;
	u64 time;
};

/* A shard meets every stack in each round, in an order and in a thread that change. */
static void count_stacks_in_shard(void *data, size_t item, unsigned worker)
{
	struct dealing *dealing = data;
	struct stack_reader reader = { dealing->session };
	struct shard *shard = shard_create(&reader, &dealing->options, dealing->shared);
	struct stack_frame frames[DEPTH];

	for (u64 round = 0; round < ROUNDS; round++) {
		shard_begin_batch(shard);
		for (u64 i = 0; i < STACKS; i++) {
			u64 stack = (i + 700 * (item + round)) % STACKS;
			s32 tid = TEST_PID + (s32)((item + round) % THREADS);
			struct sample sample = { .misc = MODE_USER,
						 .origin = { TEST_PID, tid, 0,
							     dealing->time + round },
						 .period = 1 + stack };

			for (u64 frame = 0; frame < DEPTH; frame++)
				frames[frame] =
					(struct stack_frame){ STRIPPED + offset_in(stack, frame),
							      MODE_USER };
			shard_count_at_frames(shard, &sample, (struct stamp){ sample.origin.time },
					      frames, DEPTH);
		}
	}
	shard_begin_batch(shard);
	shard_finish(shard, &dealing->tally.parts.items[item]);
}

/* The entry has all the samples of one stack, whose number its period tells. */
static void check_entry(const struct dealing *dealing, const struct tally_part *part, u32 id)
{
	const struct entry *entry = &part->entries.items[id];
	const u32 *frames = interner_value(&part->stacks, entry->key.stack);
	u64 stack = entry->period / entry->samples - 1, logged = 0;

	assert_int_equal(entry->samples, SHARDS * ROUNDS);
	assert_int_equal(entry->first, dealing->time);
	assert_int_equal(entry->location, frames[0]);
	for (u64 frame = 0; frame < DEPTH; frame++)
		assert_int_equal(dealing->tally.locations.items[frames[frame]].key.offset,
				 offset_in(stack, frame));
	for (size_t i = part->log.starts[id]; i < part->log.starts[id + 1]; i++)
		logged += part->log.all[i].period;
	assert_int_equal(logged, entry->period);
}

/* Each shard meets all of more addresses than it may keep. */
static void count_addresses_in_shard(void *data, size_t item, unsigned worker)
{
	struct dealing *dealing = data;
	struct stack_reader reader = { dealing->session };
	struct shard *shard = shard_create(&reader, &dealing->options, dealing->shared);

	for (u64 round = 0; round < ROUNDS; round++) {
		shard_begin_batch(shard);
		for (u64 offset = 0; offset < ADDRESSES; offset++)
			shard_count(shard,
				    &(struct sample){
					    .misc = MODE_USER,
					    .origin = { TEST_PID, TEST_PID, 0, dealing->time },
					    .ip = STRIPPED + offset,
					    .period = offset },
				    (struct stamp){ dealing->time });
	}
	shard_begin_batch(shard);
	shard_finish(shard, &dealing->tally.parts.items[item]);
}

/* Fills the dealing's tally, with the options that it has. */
static void deal(struct dealing *dealing, struct recording *r, job_function *count)
{
	struct invocation invocation = { 0 };
	struct input input = input_defaults();

	start_app(r);
	add_mmap(r, TEST_PID, STRIPPED, 0x100000, 0, "/stripped", 0);
	add_comm(r, TEST_PID, TEST_PID + 1, "app");
	add_app_sample(r, "leaf", 1);
	save(r);
	vector_push(&input.paths, "perf.data");
	assert_null(input_open(&input, &invocation));
	dealing->session = input.workspace.session;
	dealing->time = r->first_sample_time;
	assert_null(feed_skip_all(dealing->session));

	struct pool *pool = dealing->session->pool;
	dealing->shared = shared_tally_create(WORKERS, &dealing->options);
	vector_extend(&dealing->tally.parts, SHARDS);
	pool_run(pool, SHARDS, count, dealing);
	shared_tally_finish(dealing->shared, &dealing->tally, pool);
	tally_unite(&dealing->tally, pool);
	input_close(&input);
	notices_deinit(&invocation.notices);
}

TEST(shared_tally_keeps_each_stack_once_however_many_shards_meet_it)
{
	struct dealing dealing = {
		.options = { .log_step = 1, .merges_threads = true, .most_frames = DEPTH }
	};
	size_t entries = 0;

	deal(&dealing, r, count_stacks_in_shard);
	vector_each (part, &dealing.tally.parts) {
		for (u32 id = 0; id < part->entries.count; id++, entries++)
			check_entry(&dealing, part, id);
	}
	assert_int_equal(entries, STACKS);
	assert_int_equal(interner_count(&dealing.tally.contexts), THREADS);
	tally_deinit(&dealing.tally);
}

TEST(shared_tally_keeps_each_address_of_a_flat_profile_once)
{
	struct dealing dealing = { 0 };
	size_t entries = 0;

	deal(&dealing, r, count_addresses_in_shard);
	vector_each (part, &dealing.tally.parts) {
		entries += part->entries.count;
		vector_each (entry, &part->entries) {
			u64 offset = dealing.tally.locations.items[entry->location].key.offset;

			assert_int_equal(entry->key.stack, NO_ID);
			assert_int_equal(entry->period, offset * SHARDS * ROUNDS);
		}
	}
	assert_int_equal(entries, ADDRESSES);
	tally_deinit(&dealing.tally);
}
