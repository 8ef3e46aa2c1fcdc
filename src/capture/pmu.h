/*
 * The sources of events that sysfs lists, and how each spells its events. See the kernel's
 * Documentation/ABI/testing/sysfs-bus-event_source-devices-format and -events.
 */
#pragma once

#include "base/arena.h"
#include "base/number.h"
#include "perfdata/attr.h"

struct pmu {
	const char *name, *folder;
	u32 type;
	bool is_core;		/* it counts the generic hardware events */
	const char *cpu_list;	/* as sysfs has it; NULL if it works on any CPU */
	struct number_set cpus; /* the same, and empty if so */
};

struct pmus {
	const char *sysfs;
	VECTOR(struct pmu) all;		       /* by name */
	bool is_hybrid;			       /* there are several core PMUs */
	struct vendor_library *vendor_library; /* NULL until a vendor's name is asked for */
	struct arena arena;
};

void pmus_init(struct pmus *pmus, const char *sysfs);
void pmus_deinit(struct pmus *pmus);

/* The core PMU of a machine that is not hybrid, if sysfs says which CPUs it has. Otherwise NULL. */
const struct pmu *pmus_only_core(const struct pmus *pmus);

/* Most virtual machines have no core PMU. */
bool pmus_have_core(const struct pmus *pmus);

/* Whether `name` is that of the PMU without its number, as "uncore_imc" is of "uncore_imc_0". */
bool pmu_is_of_family(const struct pmu *pmu, const char *name);

/* NULL if there is none of that name. */
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);

/* The terms that one of its named events stands for, such as "event=0x3c", or NULL. */
const char *pmu_event_terms(const struct pmu *pmu, struct arena *arena, const char *name);

/* What sysfs says of such an event beside its terms, such as its "unit" or "scale", or NULL. */
const char *pmu_event_property(const struct pmu *pmu, struct arena *arena, const char *name,
			       const char *property);

bool pmu_has_term(const struct pmu *pmu, const char *term);

/* Adds the names of its terms, with commas between them. */
void pmu_list_terms(const struct pmu *pmu, struct text *text);

/* Puts a value into the bits of the attribute that a term such as "umask" stands for. */
struct error *pmu_set_term(const struct pmu *pmu, struct attr *attr, const char *term, u64 value);
