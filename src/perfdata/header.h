/*
 * The header of a recording: its events, and a description of the machine that it was made on. A
 * file keeps this in sections and a pipe sends it as records. The header owns its strings. They are
 * printable, except for paths, and NULL where the recording has none.
 */
#pragma once

#include "base/arena.h"
#include "base/build_id.h"
#include "base/notice.h"
#include "perfdata/events.h"

struct name_value {
	const char *name, *value;
};

typedef VECTOR(struct name_value) name_value_vector;

struct recorded_build {
	const char *path;
	struct build_id id;
	bool in_kernel;
};

/* The arguments that a process got at one exec, joined with spaces. */
struct process_command {
	s32 pid;
	u64 time; /* of the COMM record, which is 0 for a process that was there before the
		     recording */
	const char *text;
};

struct cpu_place {
	s32 core, die, socket;
};

struct numa_node {
	u32 number;
	u64 total_kb, free_kb;
	const char *cpus;
};

/* The physical memory of a node. */
struct memory_node {
	u32 number;
	u64 block_count;
	const u64 *blocks; /* a bit for each block of the machine's memory */
};

struct cpu_cache {
	u32 level;
	const char *type, *size, *cpus;
};

struct pmu_number {
	u32 type;
	const char *name;
};

struct pmu_capabilities {
	const char *pmu;
	name_value_vector capabilities;
};

struct topology {
	u32 cpus_available, cpus_online;
	string_vector sockets, dies, cores; /* each a list of CPUs */
	VECTOR(struct cpu_place) places;    /* by CPU */
	VECTOR(struct numa_node) nodes;
	VECTOR(struct memory_node) memory_nodes;
	u64 memory_block_size;
	VECTOR(struct cpu_cache) caches;
	name_value_vector core_pmus; /* the PMUs of a hybrid CPU, each with its CPU list */
};

struct header {
	bool big_endian, is_pipe;
	u64 data_offset, data_size;
	s64 modified; /* the file's mtime, in seconds since the epoch */
	s64 written;  /* the same as a date of base/date.h, which is never too early */
	u64 features; /* a bit for each feature that was read */
	struct events events;
	struct tracing *tracing;  /* NULL without tracepoint formats */
	struct span tracing_data; /* the encoded formats, in a header that is to be written */

	const char *hostname, *os_release, *version, *arch, *cpu_description, *cpu_id;
	string_vector command_line;
	VECTOR(struct process_command) process_commands;
	u64 memory_kb;
	struct topology topology;
	VECTOR(struct pmu_number) pmus;
	VECTOR(struct pmu_capabilities) capabilities;
	VECTOR(struct recorded_build) builds;
	u64 first_sample_time, last_sample_time;
	u64 clock_resolution, directory_version;
	struct {
		u32 id;
		u64 wall_time, sample_time; /* the same instant on both clocks */
	} clock;
	struct {
		u32 level, ratio;
	} compression;
	u32 elf_machine, elf_flags, cache_line_size;
	u32 ring_count; /* how many ring buffers the recorder read; 0 if it has not said */
	id_vector target_threads; /* that the recorder opened its events on, if it has said */

	struct arena arena;
};

static inline bool header_has(const struct header *header, enum feature feature)
{
	return header->features & BIT(feature);
}

/* Returns the socket of a CPU, or -1 if it is unknown. */
static inline s32 header_socket_of(const struct header *header, s32 cpu)
{
	return (u32)cpu < header->topology.places.count ? header->topology.places.items[cpu].socket
							: -1;
}

/* 64 bytes, unless the recording says otherwise. */
static inline u32 header_cache_line_size(const struct header *header)
{
	return header->cache_line_size ?: 64;
}

/*
 * Converts a record's time to seconds since the epoch. Returns 0 if `time` is 0, or if the
 * recording does not relate its clock to the wall clock.
 */
s64 header_wall_time(const struct header *header, u64 time);

/* Returns an upper bound on the recording's end, in seconds since the epoch, or 0 if unknown. */
s64 header_end_time(const struct header *header);

/* Returns an upper bound on the date (see base/date.h) of the last sample, or 0 if unknown. */
s64 header_last_sample_date(const struct header *header);

/*
 * Whether the first and the last sample time may lie beyond the records, because they say when the
 * recorder began and ceased to watch. Only perch writes them so.
 */
bool header_spans_recording(const struct header *header);

/* For a recording of whole CPUs: whether no CPU was left out of its switch records. */
bool header_has_switches_of_all_cpus(const struct header *header);

/* Whether records of this type are a part of the header. */
bool header_wants(u32 record_type);

/* Applies a record that header_wants() accepts. A damaged feature only adds a notice. */
struct error *header_add_record(struct header *header, const struct record *record,
				struct notices *notices);

/* Gives a name to each event that the recording has left without one, and a role by its name. */
void header_name_events(struct header *header);

void header_deinit(struct header *header);
