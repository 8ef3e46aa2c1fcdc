#include "perfdata/feature_writing.h"

#include "perfdata/put.h"

enum {
	STRING_ALIGNMENT = 64,
	METHOD_ZSTD = 1,
	CLOCK_DATA_VERSION = 1,
	LARGEST_INFLATED_RECORD = 512 << 10 /* perf makes this much room for each */
};

static void put_string(struct text *bytes, const char *string)
{
	if (!string)
		return;
	put_u32(bytes, round_up(strlen(string) + 1, STRING_ALIGNMENT));
	put_padded(bytes, string, STRING_ALIGNMENT);
}

static void put_strings(struct text *bytes, const string_vector *strings)
{
	put_u32(bytes, strings->count);
	vector_each (string, strings)
		put_string(bytes, *string);
}

static void put_pairs(struct text *bytes, const name_value_vector *pairs)
{
	put_u32(bytes, pairs->count);
	vector_each (pair, pairs) {
		put_string(bytes, pair->name);
		put_string(bytes, pair->value);
	}
}

static void put_tracing_data(struct text *bytes, const struct header *header)
{
	text_bytes(bytes, header->tracing_data.bytes, header->tracing_data.size);
}

void features_put_build_ids(struct text *bytes, const struct header *header)
{
	vector_each (build, &header->builds) {
		AUTO_TEXT struct text body = { 0 };
		u8 size[4] = { build->id.size };

		put_u32(&body, UINT32_MAX); /* the host, rather than a guest's pid */
		text_bytes(&body, build->id.bytes, BUILD_ID_MAX_SIZE);
		text_bytes(&body, size, sizeof(size));
		put_padded(&body, build->path, STRING_ALIGNMENT);
		if (header->is_pipe)
			vector_extend(&body, round_up(body.count, sizeof(u64)) - body.count);
		put_record_header(bytes, header->is_pipe ? RECORD_BUILD_ID : 0,
				  MISC_BUILD_ID_SIZE | (build->in_kernel ? MODE_KERNEL : MODE_USER),
				  body.count);
		text_bytes(bytes, body.items, body.count);
	}
}

static void put_cpu_counts(struct text *bytes, const struct header *header)
{
	put_u32(bytes, header->topology.cpus_available);
	put_u32(bytes, header->topology.cpus_online);
}

static void put_memory(struct text *bytes, const struct header *header)
{
	put_u64(bytes, header->memory_kb);
}

static void put_command_line(struct text *bytes, const struct header *header)
{
	put_strings(bytes, &header->command_line);
	if (!header->process_commands.count)
		return;
	put_u64(bytes, PROCESS_COMMANDS_MAGIC);
	put_u32(bytes, header->process_commands.count);
	vector_each (command, &header->process_commands) {
		put_u32(bytes, command->pid);
		put_u64(bytes, command->time);
		put_string(bytes, command->text);
	}
}

static void put_event_names(struct text *bytes, const struct header *header)
{
	put_u32(bytes, header->events.all.count);
	put_u32(bytes, sizeof(struct attr));
	vector_each (event, &header->events.all) {
		text_bytes(bytes, &event->attr, sizeof(event->attr));
		put_u32(bytes, event->ids.count);
		put_string(bytes, event->name);
		text_bytes(bytes, event->ids.items, event->ids.count * sizeof(u64));
	}
}

static void put_cpu_topology(struct text *bytes, const struct header *header)
{
	const struct topology *topology = &header->topology;

	if (!topology->sockets.count)
		return;
	put_strings(bytes, &topology->sockets);
	put_strings(bytes, &topology->cores);
	vector_each (place, &topology->places) {
		put_u32(bytes, place->core);
		put_u32(bytes, place->socket);
	}
	if (!topology->dies.count)
		return;
	put_strings(bytes, &topology->dies);
	vector_each (place, &topology->places)
		put_u32(bytes, place->die);
}

static void put_pmu_numbers(struct text *bytes, const struct header *header)
{
	if (header->pmus.count)
		put_u32(bytes, header->pmus.count);
	vector_each (pmu, &header->pmus) {
		put_u32(bytes, pmu->type);
		put_string(bytes, pmu->name);
	}
}

/* Writes a count and then the already encoded entries. An empty list writes nothing. */
static void put_counted(struct text *bytes, u32 count, const struct text *entries)
{
	if (count)
		put_u32(bytes, count);
	text_bytes(bytes, entries->items, entries->count);
}

static void put_groups(struct text *bytes, const struct header *header)
{
	const struct events *events = &header->events;
	AUTO_TEXT struct text entries = { 0 };
	u32 count = 0;

	for (u32 i = 0; i < events->all.count; i += events->all.items[i].group_size) {
		const struct event *leader = &events->all.items[i];

		if (leader->group_size > 1) {
			put_string(&entries,
				   leader->group_name ? leader->group_name : "{anon_group}");
			put_u32(&entries, i);
			put_u32(&entries, leader->group_size);
			count++;
		}
	}
	put_counted(bytes, count, &entries);
}

static void put_sample_times(struct text *bytes, const struct header *header)
{
	put_u64(bytes, header->first_sample_time);
	put_u64(bytes, header->last_sample_time);
}

static void put_clock_resolution(struct text *bytes, const struct header *header)
{
	if (header->clock_resolution)
		put_u64(bytes, header->clock_resolution);
}

static void put_clock(struct text *bytes, const struct header *header)
{
	if (!header->clock.wall_time)
		return;
	put_u32(bytes, CLOCK_DATA_VERSION);
	put_u32(bytes, header->clock.id);
	put_u64(bytes, header->clock.wall_time);
	put_u64(bytes, header->clock.sample_time);
}

static void put_compression(struct text *bytes, const struct header *header)
{
	if (!header->compression.level)
		return;
	put_u32(bytes, 0); /* the version */
	put_u32(bytes, METHOD_ZSTD);
	put_u32(bytes, header->compression.level);
	put_u32(bytes, header->compression.ratio);
	put_u32(bytes, LARGEST_INFLATED_RECORD);
}

/* The PMU that is called "cpu" has a feature to itself. */
static void put_cpu_capabilities(struct text *bytes, const struct header *header)
{
	vector_each (entry, &header->capabilities) {
		if (string_equals(entry->pmu, "cpu"))
			put_pairs(bytes, &entry->capabilities);
	}
}

static void put_pmu_capabilities(struct text *bytes, const struct header *header)
{
	AUTO_TEXT struct text entries = { 0 };
	u32 count = 0;

	vector_each (entry, &header->capabilities) {
		if (!string_equals(entry->pmu, "cpu")) {
			put_pairs(&entries, &entry->capabilities);
			put_string(&entries, entry->pmu);
			count++;
		}
	}
	put_counted(bytes, count, &entries);
}

static void put_core_pmus(struct text *bytes, const struct header *header)
{
	if (header->topology.core_pmus.count)
		put_pairs(bytes, &header->topology.core_pmus);
}

#define AT(member) offsetof(struct header, member)

/* A feature is written by a function, or is one string. */
static const struct feature_writer {
	void (*put)(struct text *bytes, const struct header *header);
	size_t string;
} writers[FEATURE_COUNT] = {
	[FEATURE_TRACING_DATA] = { put_tracing_data },
	[FEATURE_BUILD_ID] = { features_put_build_ids },
	[FEATURE_HOSTNAME] = { .string = AT(hostname) },
	[FEATURE_OSRELEASE] = { .string = AT(os_release) },
	[FEATURE_VERSION] = { .string = AT(version) },
	[FEATURE_ARCH] = { .string = AT(arch) },
	[FEATURE_NRCPUS] = { put_cpu_counts },
	[FEATURE_CPUDESC] = { .string = AT(cpu_description) },
	[FEATURE_TOTAL_MEM] = { put_memory },
	[FEATURE_CMDLINE] = { put_command_line },
	[FEATURE_EVENT_DESC] = { put_event_names },
	[FEATURE_CPU_TOPOLOGY] = { put_cpu_topology },
	[FEATURE_PMU_MAPPINGS] = { put_pmu_numbers },
	[FEATURE_GROUP_DESC] = { put_groups },
	[FEATURE_SAMPLE_TIME] = { put_sample_times },
	[FEATURE_CLOCKID] = { put_clock_resolution },
	[FEATURE_COMPRESSED] = { put_compression },
	[FEATURE_CPU_PMU_CAPS] = { put_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { put_clock },
	[FEATURE_HYBRID_TOPOLOGY] = { put_core_pmus },
	[FEATURE_PMU_CAPS] = { put_pmu_capabilities },
};

/*
 * Whether to set FEATURE_BRANCH_STACK, which is a flag without data. LBR call stacks do not count,
 * because they are used as stacks and not as branches.
 */
static bool has_branches(const struct events *events)
{
	vector_each (event, &events->all) {
		if (event->attr.branch_sample_type &&
		    !(event->attr.branch_sample_type & BRANCH_CALL_STACK))
			return true;
	}
	return false;
}

u64 features_put(struct text features[FEATURE_COUNT], const struct header *header)
{
	u64 present = has_branches(&header->events) ? BIT(FEATURE_BRANCH_STACK) : 0;

	for (int feature = 0; feature < FEATURE_COUNT; feature++) {
		const struct feature_writer *writer = &writers[feature];

		if (writer->put)
			writer->put(&features[feature], header);
		else if (writer->string)
			put_string(&features[feature],
				   *(const char **)((const u8 *)header + writer->string));
		present |= features[feature].count ? BIT(feature) : 0;
	}
	return present;
}
