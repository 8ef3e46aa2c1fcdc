/*
 * The recorded machine through all of its history, built from side-band records in time order. A
 * sample finds the moment that goes with its time and reads the state of that moment, so samples
 * can be processed in any order. Any number of threads may read as long as no thread applies a
 * record.
 */
#pragma once

#include "machine/objects.h"
#include "machine/threads.h"

/* A record's place in time order. Records with equal times keep the order of the file. */
struct stamp {
	u64 time;
	u64 position;
};

static inline bool stamp_before(struct stamp a, struct stamp b)
{
	return a.time < b.time || (a.time == b.time && a.position < b.position);
}

struct cgroup {
	u64 key;
	const char *path;
};

struct machine {
	bool forgets_exited;	     /* threads lose their names and mappings when they exit */
	bool finds_heaps;	     /* the start of a heap is named [heap], not anon as in perf */
	VECTOR(struct stamp) stamps; /* moment N begins at stamps[N - 1] */
	struct threads threads;
	struct objects objects;
	struct address_spaces spaces;
	struct history kernel_space;
	DICT(struct cgroup) cgroups;
	/* The processes that have code from a jitdump. */
	DICT(struct { s32 key; }) dumping_processes;
	/* The processes that have loaded a Java virtual machine. */
	DICT(struct { s32 key; }) java_processes;
};

void machine_init(struct machine *machine, bool forgets_exited);
void machine_deinit(struct machine *machine);

/* Whether records of this type change the machine. */
bool machine_wants(u32 record_type);

/* Applies a side-band record, which begins a new moment. Stamps must not decrease. */
void machine_apply(struct machine *machine, const struct side_band *record, struct stamp stamp);

/* Maps code of a jitdump into the process that it belongs to. */
void machine_map_jit_code(struct machine *machine, const struct mapping *mapping, u64 time);

/*
 * These import a thread and a cgroup from another recording. The first returns a moment at which
 * the thread has that name, and the second returns the cgroup's id in this machine.
 */
u32 machine_adopt_thread(struct machine *machine, s32 pid, s32 tid, const char *name);
u64 machine_adopt_cgroup(struct machine *machine, const char *path);

/* The stamps between which one moment lasts. */
struct moment_span {
	u32 moment;
	struct stamp from, until;
};

struct moment_span machine_moment(const struct machine *machine, struct stamp stamp);

/* Returns the cgroup's printable path, or NULL if no record has described the cgroup. */
const char *machine_cgroup_path(const struct machine *machine, u64 id);
