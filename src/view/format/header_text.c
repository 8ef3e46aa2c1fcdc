#include "view/format/header_text.h"

#include <time.h>

#include "perfdata/features.h"

static void print_date(time_t seconds, bool is_iso, struct text *text)
{
	char date[64] = "";
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(date, sizeof(date), is_iso ? "%F %T" : "%a %b %e %T %Y", &parts);
	text_add(text, date);
}

void header_print_time_of_day(const struct header *header, u64 time, bool nanoseconds,
			      struct text *text)
{
	u64 wall_time = header->clock.wall_time + (time - header->clock.sample_time);
	u64 fraction = wall_time % NS_PER_SECOND;

	print_date((time_t)(wall_time / NS_PER_SECOND), true, text);
	text_char(text, '.');
	text_unsigned_zeroes(text, nanoseconds ? fraction : fraction / 1000, nanoseconds ? 9 : 6);
}

static void print_string(const char *label, const char *value, struct text *text)
{
	if (value)
		text_format(text, "# %s : %s\n", label, value);
}

static void print_file(const struct header *header, struct text *text)
{
	text_add(text, "# captured on    : ");
	print_date(header->modified, false, text);
	text_add(text, "\n# header version : 1\n");
	text_format(text,
		    "# data offset    : %" PRIu64 "\n# data size      : %" PRIu64
		    "\n# feat offset    : %" PRIu64 "\n",
		    header->data_offset, header->data_size,
		    header->data_offset + header->data_size);
}

static void print_command_line(const struct header *header, struct text *text)
{
	text_add(text, "# cmdline : ");
	vector_each (word, &header->command_line)
		text_format(text, "%s ", *word);
	text_char(text, '\n');
}

/* Prints nothing for a feature that is not about the host, or that the header lacks. */
static void print_host_feature(const struct header *header, enum feature feature, struct text *text)
{
	const struct name_value strings[FEATURE_COUNT] = {
		[FEATURE_HOSTNAME] = { "hostname", header->hostname },
		[FEATURE_OSRELEASE] = { "os release", header->os_release },
		[FEATURE_VERSION] = { "perf version", header->version },
		[FEATURE_ARCH] = { "arch", header->arch },
		[FEATURE_CPUDESC] = { "cpudesc", header->cpu_description },
		[FEATURE_CPUID] = { "cpuid", header->cpu_id },
	};

	print_string(strings[feature].name, strings[feature].value, text);
	if (!header_has(header, feature))
		return;
	if (feature == FEATURE_NRCPUS)
		text_format(text, "# nrcpus online : %u\n# nrcpus avail : %u\n",
			    header->topology.cpus_online, header->topology.cpus_available);
	if (feature == FEATURE_TOTAL_MEM)
		text_format(text, "# total memory : %" PRIu64 " kB\n", header->memory_kb);
	if (feature == FEATURE_CMDLINE)
		print_command_line(header, text);
}

static void print_lists(const char *label, const string_vector *lists, struct text *text)
{
	vector_each (list, lists)
		print_string(label, *list, text);
}

static void print_cpu_topology(const struct header *header, struct text *text)
{
	const struct topology *topology = &header->topology;

	print_lists("sibling sockets", &topology->sockets, text);
	print_lists("sibling dies   ", &topology->dies, text);
	print_lists("sibling threads", &topology->cores, text);
	vector_each (place, &topology->places) {
		text_format(text, "# CPU %td: Core ID %d, ", place - topology->places.items,
			    place->core);
		if (topology->dies.count)
			text_format(text, "Die ID %d, ", place->die);
		text_format(text, "Socket ID %d\n", place->socket);
	}
}

static void print_numa_nodes(const struct header *header, struct text *text)
{
	vector_each (node, &header->topology.nodes) {
		text_format(text,
			    "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB\n",
			    node->number, node->total_kb, node->free_kb);
		text_format(text, "# node%u cpu list : %s\n", node->number, node->cpus);
	}
}

static void print_caches(const struct header *header, struct text *text)
{
	text_add(text, "# CPU cache info:\n");
	vector_each (cache, &header->topology.caches)
		text_format(text, "#  L%u %-15s %8s [%s]\n", cache->level, cache->type, cache->size,
			    cache->cpus);
}

static void print_core_pmus(const struct header *header, struct text *text)
{
	text_add(text, "# hybrid cpu system:\n");
	vector_each (pmu, &header->topology.core_pmus)
		text_format(text, "# %s cpu list : %s\n", pmu->name, pmu->value);
}

static void print_events(const struct header *header, struct text *text)
{
	for (size_t i = 0; i < header->events.all.count - header->events.derived_count; i++)
		event_print(header, &header->events.all.items[i], text);
}

static void print_pmu_numbers(const struct header *header, struct text *text)
{
	text_add(text, "# pmu mappings: ");
	vector_each (pmu, &header->pmus)
		text_format(text, "%s%s = %u", pmu == header->pmus.items ? "" : ", ", pmu->name,
			    pmu->type);
	text_char(text, '\n');
}

static void print_groups(const struct header *header, struct text *text)
{
	vector_each (event, &header->events.all) {
		if (event->group_size > 1 && event == &header->events.all.items[event->leader]) {
			text_add(text, "# group: ");
			event_print_group(event, text);
		}
	}
}

static void print_sample_times(const struct header *header, struct text *text)
{
	text_add(text, "# time of first sample : ");
	text_seconds(text, header->first_sample_time, 0, false);
	text_add(text, "\n# time of last sample : ");
	text_seconds(text, header->last_sample_time, 0, false);
	text_format(text, "\n# sample duration : %10.3f ms\n",
		    (double)(header->last_sample_time - header->first_sample_time) / 1e6);
}

static void print_clock_resolution(const struct header *header, struct text *text)
{
	text_format(text, "# clockid frequency: %" PRIu64 " MHz\n",
		    header->clock_resolution ? 1000 / header->clock_resolution : 0);
}

static void print_directory_version(const struct header *header, struct text *text)
{
	text_format(text, "# directory data version : %" PRIu64 "\n", header->directory_version);
}

static void print_compression(const struct header *header, struct text *text)
{
	text_format(text, "# compressed : Zstd, level = %u, ratio = %u\n",
		    header->compression.level, header->compression.ratio);
}

static void print_capabilities(const struct header *header, bool of_cpu, struct text *text)
{
	vector_each (pmu, &header->capabilities) {
		if (string_equals(pmu->pmu, "cpu") != of_cpu)
			continue;
		text_format(text, "# %s pmu capabilities: %s", pmu->pmu,
			    pmu->capabilities.count ? "" : "not available");
		vector_each (capability, &pmu->capabilities)
			text_format(text, "%s%s=%s",
				    capability == pmu->capabilities.items ? "" : ", ",
				    capability->name, capability->value);
		text_char(text, '\n');
	}
}

static void print_cpu_capabilities(const struct header *header, struct text *text)
{
	print_capabilities(header, true, text);
}

static void print_other_capabilities(const struct header *header, struct text *text)
{
	print_capabilities(header, false, text);
}

static void print_clock(const struct header *header, struct text *text)
{
	static const char *const names[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	u32 id = header->clock.id;
	const char *name = id < ARRAY_SIZE(names) && names[id] ? names[id] : "unknown";

	text_format(text, "# clockid: %s (%u)\n# reference time: ", name, id);
	header_print_time_of_day(header, header->clock.sample_time, false, text);
	text_add(text, " = ");
	text_seconds(text, header->clock.wall_time, 0, false);
	text_add(text, " (TOD) = ");
	text_seconds(text, header->clock.sample_time, 0, true);
	text_format(text, " (%s)\n", name);
}

static void print_elf_machine(const struct header *header, struct text *text)
{
	text_format(text, "# e_machine : %u\n#   e_flags : %u\n", header->elf_machine,
		    header->elf_flags);
}

static void print_cache_line_size(const struct header *header, struct text *text)
{
	text_format(text, "# cacheline size: %u\n", header->cache_line_size);
}

static const struct feature_printer {
	void (*print)(const struct header *header, struct text *text);
	bool is_long; /* shown only with -I */
	const char *note;
} printers[FEATURE_COUNT] = {
	[FEATURE_EVENT_DESC] = { print_events },
	[FEATURE_CPU_TOPOLOGY] = { print_cpu_topology, true },
	[FEATURE_NUMA_TOPOLOGY] = { print_numa_nodes, true },
	[FEATURE_BRANCH_STACK] = { .note = "contains samples with branch stack" },
	[FEATURE_PMU_MAPPINGS] = { print_pmu_numbers },
	[FEATURE_GROUP_DESC] = { print_groups },
	[FEATURE_AUXTRACE] = { .note = "contains AUX area data (e.g. instruction trace)" },
	[FEATURE_STAT] = { .note = "contains stat data" },
	[FEATURE_CACHE] = { print_caches, true },
	[FEATURE_SAMPLE_TIME] = { print_sample_times },
	[FEATURE_CLOCKID] = { print_clock_resolution },
	[FEATURE_DIR_FORMAT] = { print_directory_version },
	[FEATURE_COMPRESSED] = { print_compression },
	[FEATURE_CPU_PMU_CAPS] = { print_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { print_clock },
	[FEATURE_HYBRID_TOPOLOGY] = { print_core_pmus, true },
	[FEATURE_PMU_CAPS] = { print_other_capabilities },
	[FEATURE_E_MACHINE] = { print_elf_machine },
	[FEATURE_CLN_SIZE] = { print_cache_line_size },
};

void header_print_feature(const struct header *header, enum feature feature, bool in_full,
			  struct text *text)
{
	const struct feature_printer *printer = &printers[feature];

	print_host_feature(header, feature, text);
	if (!header_has(header, feature) && feature != FEATURE_EVENT_DESC)
		return;
	if (printer->is_long && !in_full)
		text_format(text, "# %s info available, use -I to display\n",
			    feature_name(feature));
	else if (printer->print)
		printer->print(header, text);
	else if (printer->note)
		text_format(text, "# %s\n", printer->note);
}

void header_print(const struct header *header, bool in_full, struct text *text)
{
	text_add(text, "# ========\n");
	print_file(header, text);
	for (enum feature feature = 1; feature < FEATURE_COUNT; feature++)
		header_print_feature(header, feature, in_full, text);
	text_add(text, "# missing features: ");
	for (enum feature feature = 1; feature < FEATURE_COUNT; feature++) {
		if (!header_has(header, feature))
			text_format(text, "%s ", feature_name(feature));
	}
	text_add(text, "\n# ========\n#\n");
}
