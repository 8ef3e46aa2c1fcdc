#include "capture/vendor_events.h"

#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

#define LIBRARY "libpfm.so.4"

struct vendor_library {
	void *handle;
	bool is_ready;
	VECTOR(pfm_pmu_info_t) tables; /* for the PMUs of this machine */

	typeof(pfm_initialize) *initialize;
	typeof(pfm_terminate) *terminate;
	typeof(pfm_get_pmu_info) *get_pmu_info;
	typeof(pfm_get_event_next) *get_event_next;
	typeof(pfm_get_event_info) *get_event_info;
	typeof(pfm_get_event_attr_info) *get_event_attr_info;
	typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
};

/*
 * Intel's names for its fixed counters hold for every model, but many tables lack them. They always
 * mean the generic events, so that those of different types of core can be merged.
 */
static const struct fixed_counter {
	const char *name, *description;
	u64 generic;
} fixed_counters[] = {
	{ "inst_retired.any", "Instructions retired", PERF_COUNT_HW_INSTRUCTIONS },
	{ "cpu_clk_unhalted.thread", "Core cycles while not halted", PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu_clk_unhalted.ref_tsc",
	  "Cycles at the rate of the time stamp counter while not halted",
	  PERF_COUNT_HW_REF_CPU_CYCLES },
};

/* Newer libraries know more PMUs than the header that perch was built with. */
enum {
	MOST_TABLES = 4096
};

/* The table of Intel's architectural events serves only where the model has none of its own. */
static void find_tables(struct vendor_library *library)
{
	pfm_pmu_info_t architectural = { 0 };
	bool knows_model = false;

	for (int id = PFM_PMU_NONE; id < MOST_TABLES; id++) {
		pfm_pmu_info_t table = { .size = sizeof(table) };

		if (library->get_pmu_info(id, &table) != PFM_SUCCESS || !table.is_present ||
		    table.type == PFM_PMU_TYPE_OS_GENERIC)
			continue;
		if (id == PFM_PMU_INTEL_X86_ARCH) {
			architectural = table;
			continue;
		}
		knows_model |= table.type == PFM_PMU_TYPE_CORE;
		vector_push(&library->tables, table);
	}
	if (architectural.name && !knows_model)
		vector_push(&library->tables, architectural);
}

#define LOAD(library, name) ((library)->name = dlsym((library)->handle, "pfm_" #name))

static const struct vendor_library *library_of(struct pmus *pmus)
{
	if (pmus->vendor_library)
		return pmus->vendor_library;

	struct vendor_library *library = pmus->vendor_library = NEW(struct vendor_library);
	library->handle = dlopen(LIBRARY, RTLD_NOW);
	library->is_ready =
		library->handle && LOAD(library, initialize) && LOAD(library, terminate) &&
		LOAD(library, get_pmu_info) && LOAD(library, get_event_next) &&
		LOAD(library, get_event_info) && LOAD(library, get_event_attr_info) &&
		LOAD(library, get_os_event_encoding) && library->initialize() == PFM_SUCCESS;
	if (library->is_ready)
		find_tables(library);
	return library;
}

void vendor_library_close(struct vendor_library *library)
{
	if (!library)
		return;
	if (library->is_ready)
		library->terminate();
	if (library->handle)
		dlclose(library->handle);
	vector_deinit(&library->tables);
	free(library);
}

/* Only the event itself is taken. What it is to exclude is for the modifiers to say. */
static bool encode(const struct vendor_library *library, const pfm_pmu_info_t *table,
		   const char *name, struct attr *attr)
{
	AUTO_FREE char *full_name = string_format("%s::%s", table->name, name);
	struct perf_event_attr encoded = { 0 };
	pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof(request) };

	if (library->get_os_event_encoding(full_name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
					   &request) != PFM_SUCCESS)
		return false;
	*attr = (struct attr){ encoded.type, .config = encoded.config, .config1 = encoded.config1,
			       .config2 = encoded.config2 };
	return true;
}

/* The library's "arm_ac53" and "arm_n1" are the kernel's "armv8_cortex_a53" and "..._n1". */
static bool names_same_arm_core(const char *table, const char *pmu)
{
	const char *model = strrchr(pmu, '_');

	if (!model || !string_starts(table, "arm_"))
		return false;
	if (string_starts(table, "arm_ac"))
		return model[1] == 'a' && string_equals(model + 2, table + strlen("arm_ac"));
	return string_equals(model + 1, table + strlen("arm_"));
}

/* An event's number means something else on another type of core, so any doubt is a no. */
static bool describes(const pfm_pmu_info_t *table, const struct attr *attr, const struct pmus *pmus,
		      const struct pmu *pmu)
{
	if (table->type != PFM_PMU_TYPE_CORE)
		return pmu && pmu->type == attr->type;
	if (!pmu || !pmu->is_core)
		return !pmu;
	return !pmus->is_hybrid || pmu->type == attr->type ||
	       table->pmu == PFM_PMU_INTEL_X86_ARCH || names_same_arm_core(table->name, pmu->name);
}

static bool is_intel_core(const struct vendor_library *library, const struct pmu *pmu)
{
	struct attr attr;

	if (pmu && (!pmu->is_core || string_starts(pmu->name, "cpu_")))
		return pmu->is_core;
	vector_each (table, &library->tables) {
		if (encode(library, table, "unhalted_core_cycles", &attr))
			return true;
	}
	return false;
}

/* The PMUs that may have events, with NULL for the core PMU if sysfs has none. */
typedef VECTOR(const struct pmu *) pmu_vector;

static pmu_vector candidates_of(const struct pmus *pmus)
{
	pmu_vector candidates = { 0 };

	if (!pmus_have_core(pmus))
		vector_push(&candidates, NULL);
	vector_each (pmu, &pmus->all)
		vector_push(&candidates, pmu);
	return candidates;
}

static const struct fixed_counter *fixed_counter_named(const char *name)
{
	array_each (counter, fixed_counters) {
		if (strcasecmp(counter->name, name) == 0)
			return counter;
	}
	return NULL;
}

static void add_from_table(struct pmus *pmus, const pfm_pmu_info_t *table,
			   struct vendor_event event, vendor_event_vector *events)
{
	if (fixed_counter_named(event.name) ||
	    !encode(library_of(pmus), table, event.name, &event.attr))
		return;

	pmu_vector candidates = candidates_of(pmus);
	vector_each (pmu, &candidates) {
		event.pmu = *pmu;
		if (describes(table, &event.attr, pmus, *pmu))
			vector_push(events, event);
	}
	vector_deinit(&candidates);
}

static void add_fixed_counter(struct pmus *pmus, const struct fixed_counter *counter,
			      vendor_event_vector *events)
{
	pmu_vector candidates = candidates_of(pmus);

	vector_each (pmu, &candidates) {
		if (is_intel_core(library_of(pmus), *pmu))
			vector_push(events, { counter->name,
					      counter->description,
					      *pmu,
					      { TYPE_HARDWARE, .config = counter->generic } });
	}
	vector_deinit(&candidates);
}

static int compare_pmus(const void *a, const void *b, void *unused)
{
	const struct vendor_event *left = a, *right = b;

	return COMPARE((uintptr_t)left->pmu, (uintptr_t)right->pmu);
}

void vendor_events_find(struct pmus *pmus, const char *name, vendor_event_vector *found)
{
	/* These would bring in the library's own syntax for modifiers and lists. */
	if (!*name || strpbrk(name, ":=,"))
		return;

	const struct vendor_library *library = library_of(pmus);
	const struct fixed_counter *counter = fixed_counter_named(name);
	if (counter)
		add_fixed_counter(pmus, counter, found);
	vector_each (table, &library->tables)
		add_from_table(pmus, table, (struct vendor_event){ name }, found);
	vector_sort(found, compare_pmus, NULL);
}

static const char *in_lower_case(char *name)
{
	for (char *at = name; *at; at++)
		*at = (char)tolower((u8)*at);
	return name;
}

/* An event with unit masks is listed once for each, as "event.mask". */
static void list_event(struct pmus *pmus, const pfm_pmu_info_t *table, int index,
		       struct arena *arena, vendor_event_vector *events)
{
	const struct vendor_library *library = library_of(pmus);
	pfm_event_info_t info = { .size = sizeof(info) };
	bool has_masks = false;

	if (library->get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS)
		return;
	for (int i = 0; i < info.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		if (library->get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;

		char *name = arena_format(arena, "%s.%s", info.name, mask.name);
		has_masks = true;
		add_from_table(pmus, table,
			       (struct vendor_event){ in_lower_case(name),
						      arena_string(arena, mask.desc) },
			       events);
	}
	if (!has_masks)
		add_from_table(pmus, table,
			       (struct vendor_event){ in_lower_case(arena_string(arena, info.name)),
						      arena_string(arena, info.desc) },
			       events);
}

/* As "skx_unc_imc1" is of "skx_unc_imc0". */
static bool is_copy_of(const pfm_pmu_info_t *table, const pfm_pmu_info_t *other)
{
	size_t stem = strlen(table->name);

	while (stem && isdigit((u8)table->name[stem - 1]))
		stem--;
	return table->type == PFM_PMU_TYPE_UNCORE && table->nevents == other->nevents &&
	       strncmp(table->name, other->name, stem) == 0;
}

struct error *vendor_events_list(struct pmus *pmus, struct arena *arena,
				 vendor_event_vector *events)
{
	const struct vendor_library *library = library_of(pmus);

	if (!library->is_ready)
		return error_create("cannot load " LIBRARY);
	vector_each (table, &library->tables) {
		if (table > library->tables.items && is_copy_of(table, table - 1))
			continue;
		for (int index = table->first_event; index != -1;
		     index = library->get_event_next(index))
			list_event(pmus, table, index, arena, events);
	}
	array_each (counter, fixed_counters)
		add_fixed_counter(pmus, counter, events);
	return NULL;
}
