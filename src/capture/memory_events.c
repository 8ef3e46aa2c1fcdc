#include "capture/memory_events.h"

#include "binary/arch/arch.h"
#include "capture/cpu_traits.h"
#include "capture/pmu.h"
#include "capture/user_registers.h"

#define TIMER "cpu-clock"

enum {
	ALL_OPERATIONS = MEMORY_LOADS | MEMORY_STORES,
	USUAL_LEAST_LATENCY = 30,
	LOWEST_IBS_LATENCY = 128,
	HIGHEST_IBS_LATENCY = 2048
};

static const struct {
	const char *name;
	unsigned operations;
} memory_names[] = {
	{ "ldlat-loads", MEMORY_LOADS },
	{ "ldlat-stores", MEMORY_STORES },
	{ "mem-ldst", ALL_OPERATIONS },
};

struct chooser {
	struct pmus pmus;
	struct memory_request request;
	string_vector events;
	struct arena *arena;
	struct notices *notices;
};

/* As in perf, any part of a name will do, and stands for all the names that have it. */
static unsigned operations_named(const char *word)
{
	unsigned operations = 0;

	array_each (known, memory_names)
		operations |= strcasestr(known->name, word) ? known->operations : 0;
	return operations;
}

/* Returns 0 unless the list has only names of memory events. */
static unsigned operations_of_list(const char *list, struct arena *arena)
{
	unsigned operations = 0;

	for (const char **word = arena_split(arena, list, ", "); *word; word++) {
		if (!operations_named(*word))
			return 0;
		operations |= operations_named(*word);
	}
	return operations;
}

static bool core_has(const struct chooser *chooser, const struct pmu *pmu, const char *event)
{
	return pmu->is_core && pmu_event_terms(pmu, chooser->arena, event);
}

static void add_loads(struct chooser *chooser, const struct pmu *pmu)
{
	const struct memory_request *request = &chooser->request;
	u64 least = request->has_least_latency ? request->least_latency : USUAL_LEAST_LATENCY;

	vector_push(&chooser->events,
		    pmu_has_term(pmu, "ldlat")
			    ? arena_format(chooser->arena, "%s/mem-loads,ldlat=%" PRIu64 "/P",
					   pmu->name, least)
			    : arena_format(chooser->arena, "%s/mem-loads/P", pmu->name));
}

/* Returns whether the PMU has any of the events that are wanted. */
static bool add_core_events(struct chooser *chooser, const struct pmu *pmu)
{
	size_t before = chooser->events.count;

	if (chooser->request.operations & MEMORY_LOADS && core_has(chooser, pmu, "mem-loads"))
		add_loads(chooser, pmu);
	if (chooser->request.operations & MEMORY_STORES && core_has(chooser, pmu, "mem-stores"))
		vector_push(&chooser->events,
			    arena_format(chooser->arena, "%s/mem-stores/P", pmu->name));
	return chooser->events.count > before;
}

static void add_events_of_cores(struct chooser *chooser)
{
	AUTO_TEXT struct text missed = { 0 };

	vector_each (pmu, &chooser->pmus.all) {
		if (pmu->is_core && !add_core_events(chooser, pmu) && pmu->cpu_list)
			text_format(&missed, "%s%s", missed.count ? "," : "", pmu->cpu_list);
	}
	if (chooser->events.count && missed.count)
		notices_add(chooser->notices,
			    (struct notice){ NOTICE_FALLBACK,
					     .cure = "-e " TIMER " samples every CPU" },
			    "CPUs %s cannot sample memory accesses, so what runs there is missed",
			    text_string(&missed));
}

/* IBS samples operations of every kind, and needs the kernel's help to leave out a privilege. */
static struct error *add_ibs(struct chooser *chooser, const struct pmu *ibs)
{
	const struct memory_request *request = &chooser->request;
	bool has_threshold = pmu_has_term(ibs, "ldlat");
	u64 least = request->least_latency;
	AUTO_TEXT struct text terms = { 0 };

	if (least && has_threshold && (least < LOWEST_IBS_LATENCY || least > HIGHEST_IBS_LATENCY))
		return error_create("--ldlat: AMD's IBS takes 0, or from %d to %d cycles",
				    LOWEST_IBS_LATENCY, HIGHEST_IBS_LATENCY);
	if (least && !has_threshold)
		notices_add(chooser->notices, (struct notice){ NOTICE_IGNORED },
			    "--ldlat was ignored, because this CPU cannot choose loads by latency");
	if (request->operations != ALL_OPERATIONS)
		notices_add(chooser->notices, (struct notice){ NOTICE_IGNORED },
			    "AMD's IBS samples loads and stores together, so both are recorded");
	if (has_threshold)
		text_format(&terms, "ldlat=%" PRIu64, least);
	if (pmu_has_term(ibs, "swfilt"))
		text_format(&terms, "%sswfilt=1", terms.count ? "," : "");
	vector_push(&chooser->events,
		    arena_format(chooser->arena, "%s/%s/", ibs->name, text_string(&terms)));
	return NULL;
}

static struct error *add_hardware_events(struct chooser *chooser)
{
	const struct pmu *ibs = pmus_find(&chooser->pmus, "ibs_op");

	if (ibs)
		return add_ibs(chooser, ibs);
	add_events_of_cores(chooser);
	return NULL;
}

static struct error *add_timer(struct chooser *chooser, struct capture_options *options)
{
	const struct arch *arch = arch_of_name(cpu_traits_of(options->arch)->arch);

	if (!arch || !arch->data)
		return error_create("this machine has no memory-sampling hardware, and timer "
				    "samples give data addresses only on x86-64 and arm64");
	if (options->only_kernel)
		return error_create("this machine has no memory-sampling hardware, and timer "
				    "samples give no data addresses in the kernel");
	vector_push(&chooser->events, TIMER);
	notices_add(chooser->notices, (struct notice){ NOTICE_FALLBACK },
		    "this machine has no memory-sampling hardware that perch can use, so it took "
		    "timer samples with the user registers; they give data addresses, but no "
		    "cache levels or latencies");
	if (chooser->request.operations != ALL_OPERATIONS || chooser->request.has_least_latency)
		notices_add(chooser->notices, (struct notice){ NOTICE_IGNORED },
			    "a timer cannot choose accesses by their kind or latency, so all were "
			    "recorded");
	if (options->with_physical_addresses || options->with_data_page_sizes)
		notices_add(chooser->notices, (struct notice){ NOTICE_IGNORED },
			    "timer samples have neither physical addresses nor page sizes");
	options->with_physical_addresses = options->with_data_page_sizes = false;
	return NULL;
}

static void take_names(struct chooser *chooser, string_vector *lists)
{
	for (size_t i = lists->count; i--;) {
		unsigned operations = operations_of_list(lists->items[i], chooser->arena);

		chooser->request.operations |= operations;
		if (operations)
			vector_remove(lists, i);
	}
}

static struct error *choose(struct chooser *chooser, struct capture_options *options)
{
	string_vector *lists = &options->event_lists;
	bool has_hardware = false;

	take_names(chooser, lists);
	if (!lists->count && !chooser->request.operations)
		chooser->request.operations = ALL_OPERATIONS;
	if (chooser->request.operations) {
		TRY(add_hardware_events(chooser));
		has_hardware = chooser->events.count;
		if (!has_hardware)
			TRY(add_timer(chooser, options));
	}
	options->with_addresses = true;
	options->with_cpu |= chooser->request.for_sharing || !has_hardware;
	options->with_weights |= has_hardware ? chooser->request.operations & MEMORY_LOADS ||
							pmus_find(&chooser->pmus, "ibs_op")
					      : lists->count > 0;
	options->with_physical_addresses |= has_hardware && chooser->request.for_sharing;
	vector_each (event, &chooser->events)
		vector_push(lists, *event);
	if (has_hardware || options->user_registers)
		return NULL;
	return user_registers_parse(options->arch, NULL, &options->user_registers);
}

static void chooser_deinit(struct chooser *chooser)
{
	vector_deinit(&chooser->events);
	pmus_deinit(&chooser->pmus);
}

struct error *memory_events_choose(struct capture_options *options,
				   const struct memory_request *request, struct arena *arena,
				   struct notices *notices)
{
	struct chooser chooser = { .request = *request, .arena = arena, .notices = notices };

	pmus_init(&chooser.pmus, options->sysfs ? options->sysfs : "/sys");

	struct error *error = choose(&chooser, options);
	chooser_deinit(&chooser);
	return error;
}

void memory_events_list(const struct capture_options *options, struct text *text)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct notices ignored = { 0 };
	struct chooser chooser = { .arena = &arena, .notices = &ignored };
	size_t start = text->count;

	pmus_init(&chooser.pmus, options->sysfs ? options->sysfs : "/sys");
	array_each (known, memory_names) {
		if ((known->operations == ALL_OPERATIONS) != !!pmus_find(&chooser.pmus, "ibs_op"))
			continue;
		chooser.request.operations = known->operations;
		chooser.events.count = 0;
		error_destroy(add_hardware_events(&chooser));
		vector_each (event, &chooser.events)
			text_format(text, "%-13s %s\n", known->name, *event);
	}
	text_format(text, "%-13s timer samples with the user registers%s\n", TIMER,
		    text->count == start ? ", since there is no memory-sampling hardware" : "");
	notices_deinit(&ignored);
	chooser_deinit(&chooser);
}
