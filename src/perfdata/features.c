#include "perfdata/features.h"

#include "perfdata/tracing.h"

/* Reads a u32 count and repeats its body that many times, or until the cursor overruns. */
#define REPEAT_COUNTED(cursor)                                                                     \
	for (u32 left_ = cursor_u32(cursor); left_ && !(cursor)->overrun; left_--)

/* A u32 length, then that many bytes padded with NULs. */
static const char *read_string(struct header *header, struct cursor *cursor)
{
	struct span bytes = cursor_take(cursor, cursor_u32(cursor));
	size_t length = bytes.size ? strnlen((const char *)bytes.bytes, bytes.size) : 0;

	return string_make_printable(arena_copy(&header->arena, bytes.bytes, length));
}

static void read_strings(struct header *header, struct cursor *cursor, string_vector *strings)
{
	REPEAT_COUNTED (cursor)
		vector_push(strings, read_string(header, cursor));
}

static void read_pairs(struct header *header, struct cursor *cursor, name_value_vector *pairs)
{
	REPEAT_COUNTED (cursor) {
		const char *name = read_string(header, cursor);

		vector_push(pairs, { name, read_string(header, cursor) });
	}
}

void feature_read_build_id(struct header *header, const struct record *record)
{
	enum cpu_mode mode = record->misc & MISC_CPU_MODE;
	struct cursor body = record->body;

	cursor_u32(&body); /* the pid of a guest */
	struct span id = cursor_take(&body, BUILD_ID_MAX_SIZE);
	u8 size = cursor_u8(&body);
	cursor_take(&body, 3);
	const char *path = cursor_string(&body);

	if (body.overrun || mode_is_guest(mode))
		return;
	if (record->misc & MISC_BUILD_ID_SIZE)
		id.size = MIN(id.size, size);
	vector_push(&header->builds,
		    { arena_string(&header->arena, path), build_id_from(id), mode == MODE_KERNEL });
}

static void read_build_ids(struct header *header, struct cursor *cursor)
{
	while (cursor->left >= RECORD_HEADER_SIZE) {
		struct record record = record_at(cursor->at, cursor->big_endian);

		if (record.size < RECORD_HEADER_SIZE)
			cursor_fail(cursor);
		else if (cursor_take(cursor, record.size).size)
			feature_read_build_id(header, &record);
	}
}

static void read_tracing_data(struct header *header, struct cursor *cursor)
{
	header->tracing = tracing_create((struct span){ cursor->at, cursor->left });
	if (!header->tracing)
		cursor_fail(cursor);
}

static void read_cpu_counts(struct header *header, struct cursor *cursor)
{
	header->topology.cpus_available = cursor_u32(cursor);
	header->topology.cpus_online = cursor_u32(cursor);
}

static void read_event_names(struct header *header, struct cursor *cursor)
{
	struct events *events = &header->events;
	u32 count = cursor_u32(cursor), attr_size = cursor_u32(cursor);

	for (u32 i = 0; i < count && !cursor->overrun; i++) {
		cursor_take(cursor, attr_size);

		u32 id_count = cursor_u32(cursor);
		const char *name = read_string(header, cursor);
		struct cursor ids = cursor_over(cursor_take_array(cursor, id_count, sizeof(u64)),
						cursor->big_endian);
		u32 event = events_find(events, cursor_u64(&ids));

		/*
		 * An event without ids is matched by its index, except in a pipe, where the order
		 * may differ.
		 */
		if (event == NO_ID && !header->is_pipe)
			event = i;
		if (event < events->all.count && !cursor->overrun)
			events->all.items[event].name = name;
	}
}

/* Later versions of perf added to the end of this feature twice. */
static void read_cpu_topology(struct header *header, struct cursor *cursor)
{
	struct topology *topology = &header->topology;

	read_strings(header, cursor, &topology->sockets);
	read_strings(header, cursor, &topology->cores);
	if (cursor->left / (2 * sizeof(u32)) < topology->cpus_available)
		return;
	for (u32 cpu = 0; cpu < topology->cpus_available; cpu++) {
		struct cpu_place *place = vector_extend(&topology->places, 1);

		place->core = (s32)cursor_u32(cursor);
		place->socket = (s32)cursor_u32(cursor);
	}
	if (cursor->left <= sizeof(u64))
		return;
	read_strings(header, cursor, &topology->dies);
	vector_each (place, &topology->places)
		place->die = (s32)cursor_u32(cursor);
}

static void read_numa_nodes(struct header *header, struct cursor *cursor)
{
	REPEAT_COUNTED (cursor) {
		struct numa_node *node = vector_extend(&header->topology.nodes, 1);

		node->number = cursor_u32(cursor);
		node->total_kb = cursor_u64(cursor);
		node->free_kb = cursor_u64(cursor);
		node->cpus = read_string(header, cursor);
	}
}

static void read_memory_nodes(struct header *header, struct cursor *cursor)
{
	if (cursor_u64(cursor) != 1) /* the version */
		return;
	header->topology.memory_block_size = cursor_u64(cursor);
	for (u64 left = cursor_u64(cursor); left && !cursor->overrun; left--) {
		u32 number = cursor_u64(cursor);

		cursor_u64(cursor); /* the number of bits, which the bitmap repeats */

		u64 bits = cursor_u64(cursor);
		struct span words =
			cursor_take_array(cursor, bits / 64 + (bits % 64 > 0), sizeof(u64));
		u64 *blocks = arena_alloc(&header->arena, words.size);

		for (size_t i = 0; i < words.size / sizeof(u64); i++)
			blocks[i] = load_u64(words.bytes + i * sizeof(u64), cursor->big_endian);
		if (words.size)
			vector_push(&header->topology.memory_nodes, { number, bits, blocks });
	}
}

static void read_pmu_numbers(struct header *header, struct cursor *cursor)
{
	REPEAT_COUNTED (cursor) {
		u32 type = cursor_u32(cursor);

		vector_push(&header->pmus, { type, read_string(header, cursor) });
	}
}

static void read_groups(struct header *header, struct cursor *cursor)
{
	REPEAT_COUNTED (cursor) {
		const char *name = read_string(header, cursor);
		u32 leader = cursor_u32(cursor), size = cursor_u32(cursor);

		if (!events_group(&header->events, leader, size,
				  string_equals(name, "{anon_group}") ? NULL : name))
			cursor_fail(cursor);
	}
}

static void read_caches(struct header *header, struct cursor *cursor)
{
	if (cursor_u32(cursor) != 1) /* the version */
		return;
	REPEAT_COUNTED (cursor) {
		struct cpu_cache *cache = vector_extend(&header->topology.caches, 1);

		cache->level = cursor_u32(cursor);
		cursor_take(cursor, 3 * sizeof(u32)); /* line size, sets and ways */
		cache->type = read_string(header, cursor);
		cache->size = read_string(header, cursor);
		cache->cpus = read_string(header, cursor);
	}
}

static void read_sample_times(struct header *header, struct cursor *cursor)
{
	header->first_sample_time = cursor_u64(cursor);
	header->last_sample_time = cursor_u64(cursor);
}

static void read_compression(struct header *header, struct cursor *cursor)
{
	cursor_take(cursor, 2 * sizeof(u32)); /* the version, and the method: always zstd */
	header->compression.level = cursor_u32(cursor);
	header->compression.ratio = cursor_u32(cursor);
}

static void read_cpu_capabilities(struct header *header, struct cursor *cursor)
{
	struct pmu_capabilities *entry = vector_extend(&header->capabilities, 1);

	entry->pmu = "cpu";
	read_pairs(header, cursor, &entry->capabilities);
}

static void read_pmu_capabilities(struct header *header, struct cursor *cursor)
{
	REPEAT_COUNTED (cursor) {
		struct pmu_capabilities *entry = vector_extend(&header->capabilities, 1);

		read_pairs(header, cursor, &entry->capabilities);
		entry->pmu = read_string(header, cursor);
	}
}

static void read_clock(struct header *header, struct cursor *cursor)
{
	cursor_u32(cursor); /* the version */
	header->clock.id = cursor_u32(cursor);
	header->clock.wall_time = cursor_u64(cursor);
	header->clock.sample_time = cursor_u64(cursor);
}

static void read_elf_machine(struct header *header, struct cursor *cursor)
{
	header->elf_machine = cursor_u32(cursor);
	header->elf_flags = cursor_u32(cursor);
}

static void read_process_commands(struct header *header, struct cursor *cursor)
{
	REPEAT_COUNTED (cursor) {
		s32 pid = (s32)cursor_u32(cursor);
		u64 time = cursor_u64(cursor);
		const char *text = read_string(header, cursor);

		if (!cursor->overrun)
			vector_push(&header->process_commands, { pid, time, text });
	}
}

static void read_command_line(struct header *header, struct cursor *cursor)
{
	read_strings(header, cursor, &header->command_line);
	if (cursor->left >= sizeof(u64) && cursor_u64(cursor) == PROCESS_COMMANDS_MAGIC)
		read_process_commands(header, cursor);
}

static void read_core_pmus(struct header *header, struct cursor *cursor)
{
	read_pairs(header, cursor, &header->topology.core_pmus);
}

static void read_cache_line_size(struct header *header, struct cursor *cursor)
{
	header->cache_line_size = cursor_u32(cursor);
}

#define AT(member) offsetof(struct header, member)

/* A feature is read by a function, or is one string or one u64, or has no data that is read. */
static const struct feature_reader {
	const char *name;
	void (*read)(struct header *header, struct cursor *cursor);
	size_t string, number;
} readers[FEATURE_COUNT] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA", read_tracing_data },
	[FEATURE_BUILD_ID] = { "BUILD_ID", read_build_ids },
	[FEATURE_HOSTNAME] = { "HOSTNAME", .string = AT(hostname) },
	[FEATURE_OSRELEASE] = { "OSRELEASE", .string = AT(os_release) },
	[FEATURE_VERSION] = { "VERSION", .string = AT(version) },
	[FEATURE_ARCH] = { "ARCH", .string = AT(arch) },
	[FEATURE_NRCPUS] = { "NRCPUS", read_cpu_counts },
	[FEATURE_CPUDESC] = { "CPUDESC", .string = AT(cpu_description) },
	[FEATURE_CPUID] = { "CPUID", .string = AT(cpu_id) },
	[FEATURE_TOTAL_MEM] = { "TOTAL_MEM", .number = AT(memory_kb) },
	[FEATURE_CMDLINE] = { "CMDLINE", read_command_line },
	[FEATURE_EVENT_DESC] = { "EVENT_DESC", read_event_names },
	[FEATURE_CPU_TOPOLOGY] = { "CPU_TOPOLOGY", read_cpu_topology },
	[FEATURE_NUMA_TOPOLOGY] = { "NUMA_TOPOLOGY", read_numa_nodes },
	[FEATURE_BRANCH_STACK] = { "BRANCH_STACK" },
	[FEATURE_PMU_MAPPINGS] = { "PMU_MAPPINGS", read_pmu_numbers },
	[FEATURE_GROUP_DESC] = { "GROUP_DESC", read_groups },
	[FEATURE_AUXTRACE] = { "AUXTRACE" },
	[FEATURE_STAT] = { "STAT" },
	[FEATURE_CACHE] = { "CACHE", read_caches },
	[FEATURE_SAMPLE_TIME] = { "SAMPLE_TIME", read_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { "MEM_TOPOLOGY", read_memory_nodes },
	[FEATURE_CLOCKID] = { "CLOCKID", .number = AT(clock_resolution) },
	[FEATURE_DIR_FORMAT] = { "DIR_FORMAT", .number = AT(directory_version) },
	[FEATURE_BPF_PROG_INFO] = { "BPF_PROG_INFO" },
	[FEATURE_BPF_BTF] = { "BPF_BTF" },
	[FEATURE_COMPRESSED] = { "COMPRESSED", read_compression },
	[FEATURE_CPU_PMU_CAPS] = { "CPU_PMU_CAPS", read_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { "CLOCK_DATA", read_clock },
	[FEATURE_HYBRID_TOPOLOGY] = { "HYBRID_TOPOLOGY", read_core_pmus },
	[FEATURE_PMU_CAPS] = { "PMU_CAPS", read_pmu_capabilities },
	[FEATURE_CPU_DOMAIN_INFO] = { "CPU_DOMAIN_INFO" },
	[FEATURE_E_MACHINE] = { "E_MACHINE", read_elf_machine },
	[FEATURE_CLN_SIZE] = { "CLN_SIZE", read_cache_line_size },
};

const char *feature_name(enum feature feature)
{
	return readers[feature].name;
}

void feature_read(struct header *header, u64 feature, struct cursor cursor, struct notices *notices)
{
	if (!feature || feature >= FEATURE_COUNT || header_has(header, feature))
		return;

	const struct feature_reader *reader = &readers[feature];
	header->features |= BIT(feature);
	if (!cursor.left) /* the recorder left the section empty */
		return;
	if (reader->read)
		reader->read(header, &cursor);
	else if (reader->string)
		*(const char **)((u8 *)header + reader->string) = read_string(header, &cursor);
	else if (reader->number)
		*(u64 *)((u8 *)header + reader->number) = cursor_u64(&cursor);
	if (cursor.overrun)
		notices_add(notices, (struct notice){ NOTICE_DAMAGED },
			    "the %s section of the recording is damaged; the samples were read "
			    "without it",
			    reader->name);
}
