#include "capture/event_names.h"

#include <strings.h>

#include "base/suggest.h"
#include "capture/event_breakpoints.h"
#include "capture/event_terms.h"
#include "capture/system_files.h"
#include "capture/tracepoints.h"
#include "capture/vendor_events.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum {
	CACHES = 7,
	CACHE_OPERATIONS = 3,
	CACHE_EVENTS = CACHES * CACHE_OPERATIONS * 2 /* accesses and misses */
};

const char *const tool_event_names[] = { "duration_time", "user_time", "system_time" };

/* "name:modifiers" or "name/terms/modifiers" */
struct spelling {
	const char *name, *terms, *modifiers;
};

static bool find_generic(struct attr *attr, const char *name)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (strcasecmp(name, event->name) == 0 ||
		    (event->alias && strcasecmp(name, event->alias) == 0)) {
			attr->type = event->type;
			attr->config = event->config;
			return true;
		}
	}
	return false;
}

static u64 cache_config(u64 cache, u64 operation, u64 missed)
{
	return cache | operation << 8 | missed << 16;
}

void event_names_list_caches(struct text *words)
{
	for (u64 i = 0; i < CACHE_EVENTS; i++) {
		u64 config =
			cache_config(i / 2 / CACHE_OPERATIONS, i / 2 % CACHE_OPERATIONS, i % 2);

		attr_format_name(&(struct attr){ TYPE_HW_CACHE, .config = config }, words);
		text_char(words, ' ');
	}
}

/* The ways to write one part of a cache event's name. A part's number is its index in a table. */
typedef const char *const synonyms[4];

/* If *rest begins with one of the parts, moves past it and its dash, and gives its number. */
static bool take_part(const char **rest, synonyms *parts, u64 count, u64 *number)
{
	for (u64 part = 0; part < count; part++) {
		array_each (word, parts[part]) {
			size_t length = *word ? strlen(*word) : 0;

			if (!length || strncasecmp(*rest, *word, length) != 0 ||
			    !strchr("-", (*rest)[length]))
				continue;
			*rest += length + ((*rest)[length] && (*rest)[length + 1]);
			*number = part;
			return true;
		}
	}
	return false;
}

/* "CACHE-OPERATION-RESULT". Without an operation it means loads, and without a result, accesses. */
static bool find_cache_event(struct attr *attr, const char *name)
{
	static synonyms caches[CACHES] = {
		{ "L1-dcache", "l1-d", "l1d", "L1-data" },
		{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
		{ "LLC" },
		{ "dTLB", "d-tlb", "Data-TLB" },
		{ "iTLB", "i-tlb", "Instruction-TLB" },
		{ "branch", "bpu", "btb", "bpc" },
		{ "node" },
	};
	static synonyms operations[CACHE_OPERATIONS] = {
		{ "load", "loads", "read" },
		{ "store", "stores", "write" },
		{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
	};
	static synonyms results[] = { { "refs", "reference", "ops", "access" },
				      { "misses", "miss" } };
	u64 cache, operation = 0, missed = 0;

	if (!take_part(&name, caches, CACHES, &cache) || !*name)
		return false;
	take_part(&name, operations, CACHE_OPERATIONS, &operation);
	take_part(&name, results, ARRAY_SIZE(results), &missed);
	if (*name)
		return false;
	attr->type = TYPE_HW_CACHE;
	attr->config = cache_config(cache, operation, missed);
	return true;
}

static bool find_raw(struct attr *attr, const char *name)
{
	if (name[0] != 'r')
		return false;

	const char *digits = name + (string_starts(name, "r0x") ? strlen("r0x") : strlen("r"));
	if (!*digits || digits[strspn(digits, HEX_DIGITS)] || strlen(digits) > 2 * sizeof(u64))
		return false;
	attr->type = TYPE_RAW;
	attr->config = strtoull(digits, NULL, 16);
	return true;
}

/* Of the events that need no sysfs. */
static bool find_builtin(struct attr *attr, const char *name)
{
	return find_generic(attr, name) || find_cache_event(attr, name) || find_raw(attr, name);
}

/* Says in the attribute of a generic or raw event which PMU is to count it. */
static void bind_to_pmu(struct attr *attr, const struct pmus *pmus, const struct pmu *pmu)
{
	if (attr->type == TYPE_RAW)
		attr->type = pmu->type;
	else if (pmus->is_hybrid && attr_is_generic_hardware(attr))
		attr->config |= (u64)pmu->type << PMU_TYPE_SHIFT;
}

static void take_vendor_event(struct plan *plan, struct planned_event *event,
			      const struct vendor_event *found)
{
	event->attr.type = found->attr.type;
	event->attr.config |= found->attr.config;
	event->attr.config1 |= found->attr.config1;
	event->attr.config2 |= found->attr.config2;
	if (found->pmu)
		bind_to_pmu(&event->attr, &plan->pmus, found->pmu);
}

static bool apply_vendor_name(struct plan *plan, struct planned_event *event, const char *name)
{
	vendor_event_vector all = { 0 };
	bool is_known = false;

	vendor_events_find(&plan->pmus, name, &all);
	vector_each (found, &all) {
		if (found->pmu == event->pmu && !is_known) {
			take_vendor_event(plan, event, found);
			is_known = true;
		}
	}
	vector_deinit(&all);
	return is_known;
}

static struct error *apply_sysfs_name(struct plan *plan, struct planned_event *event,
				      const char *name, const char *meaning)
{
	const char *scale = pmu_event_property(event->pmu, &plan->arena, name, "scale");

	event->unit = pmu_event_property(event->pmu, &plan->arena, name, "unit");
	event->scale = scale ? strtod(scale, NULL) : 0;
	for (const char **part = arena_split(&plan->arena, meaning, ","); *part; part++)
		TRY(event_term_apply(plan, event, *part));
	return NULL;
}

static bool can_count(const struct pmu *pmu, const struct attr *builtin)
{
	if (builtin->type == TYPE_SOFTWARE)
		return pmu->type == TYPE_SOFTWARE;
	return pmu->is_core || builtin->type == TYPE_RAW;
}

/* Among the user's terms may also be the name of an event. */
static struct error *apply_term(struct plan *plan, struct planned_event *event, const char *term)
{
	const struct pmu *pmu = event->pmu;
	struct attr builtin = event->attr;

	if (pmu && find_builtin(&builtin, term) && can_count(pmu, &builtin)) {
		event->attr = builtin;
		bind_to_pmu(&event->attr, &plan->pmus, pmu);
		return NULL;
	}

	const char *meaning = pmu ? pmu_event_terms(pmu, &plan->arena, term) : NULL;
	if (meaning)
		return apply_sysfs_name(plan, event, term, meaning);
	if (pmu && !pmu_has_term(pmu, term) && apply_vendor_name(plan, event, term))
		return NULL;
	return event_term_apply(plan, event, term);
}

static struct error *add_event(struct plan *plan, struct planned_event event, const char *terms,
			       event_vector *events)
{
	for (const char **term = arena_split(&plan->arena, terms, ","); *term; term++)
		TRY(apply_term(plan, &event, *term));
	vector_push(events, event);
	return NULL;
}

static struct error *add_on_pmu(struct plan *plan, const struct pmu *pmu, const char *terms,
				const char *modifiers, event_vector *events)
{
	struct planned_event event = {
		.attr.type = pmu->type,
		.name = arena_format(&plan->arena, "%s/%s/", pmu->name, terms),
		.modifiers = modifiers,
		.pmu = pmu,
	};

	return add_event(plan, event, terms, events);
}

/* The name with its terms, as the user wrote them. */
static const char *spelled_name(struct plan *plan, const struct spelling *spelling)
{
	return *spelling->terms
		       ? arena_format(&plan->arena, "%s/%s/", spelling->name, spelling->terms)
		       : spelling->name;
}

/* Adds "pmu/name,terms/". */
static struct error *add_on_chosen_pmu(struct plan *plan, const struct pmu *pmu,
				       const struct spelling *spelling, event_vector *events)
{
	const char *terms = arena_format(&plan->arena, "%s%s%s", spelling->name,
					 *spelling->terms ? "," : "", spelling->terms);

	TRY(add_on_pmu(plan, pmu, terms, spelling->modifiers, events));
	vector_last(events)->common_name = spelled_name(plan, spelling);
	return NULL;
}

/* On every core PMU, or else on every PMU that lists the name. */
static struct error *add_on_each_pmu(struct plan *plan, const struct spelling *spelling,
				     bool on_cores, event_vector *events)
{
	vector_each (pmu, &plan->pmus.all) {
		if (on_cores ? pmu->is_core : !!pmu_event_terms(pmu, &plan->arena, spelling->name))
			TRY(add_on_chosen_pmu(plan, pmu, spelling, events));
	}
	return NULL;
}

/* "uncore_imc/terms/" stands for the same terms on uncore_imc_0, uncore_imc_1 and so on. */
static struct error *add_on_family(struct plan *plan, const struct spelling *spelling,
				   event_vector *events)
{
	vector_each (pmu, &plan->pmus.all) {
		if (!pmu_is_of_family(pmu, spelling->name))
			continue;
		TRY(add_on_pmu(plan, pmu, spelling->terms, spelling->modifiers, events));
		vector_last(events)->common_name = spelled_name(plan, spelling);
	}
	return NULL;
}

/* The event's name need not say which PMU counts it. */
static struct error *add_as_spelled(struct plan *plan, struct planned_event event,
				    const struct spelling *spelling, event_vector *events)
{
	event.name = spelled_name(plan, spelling);
	event.modifiers = spelling->modifiers;
	return add_event(plan, event, spelling->terms, events);
}

static struct error *add_vendor_event(struct plan *plan, const struct vendor_event *found,
				      const struct spelling *spelling, event_vector *events)
{
	struct planned_event event = { .pmu = found->pmu };

	if (found->pmu && (plan->pmus.is_hybrid || !found->pmu->is_core))
		return add_on_chosen_pmu(plan, found->pmu, spelling, events);
	take_vendor_event(plan, &event, found);
	return add_as_spelled(plan, event, spelling, events);
}

static struct error *add_vendor_events(struct plan *plan, const struct spelling *spelling,
				       event_vector *events)
{
	vendor_event_vector all = { 0 };
	struct error *error = NULL;

	vendor_events_find(&plan->pmus, spelling->name, &all);
	for (size_t i = 0; !error && i < all.count; i++)
		error = add_vendor_event(plan, &all.items[i], spelling, events);
	vector_deinit(&all);
	return error;
}

/* Returns why a vendor's name cannot work here, or NULL. */
static const char *offer_vendor_names(struct plan *plan, struct suggestion *suggestion)
{
	vendor_event_vector all = { 0 };
	struct error *error = vendor_events_list(&plan->pmus, &plan->arena, &all);
	const char *obstacle = error ? "vendors' names need libpfm4" : NULL;

	vector_each (event, &all)
		suggestion_offer(suggestion, event->name);
	vector_deinit(&all);
	error_destroy(error);
	return pmus_have_core(&plan->pmus) ? obstacle : "the kernel offers no hardware counters";
}

static struct error *explain_unknown(struct plan *plan, const struct spelling *spelling)
{
	struct suggestion suggestion = { .typed = spelling->name };

	for (const struct generic_event *event = generic_events; event->name; event++)
		suggestion_offer(&suggestion, event->name);
	vector_each (pmu, &plan->pmus.all) {
		if (*spelling->terms)
			suggestion_offer(&suggestion, pmu->name);
		for (const char **name = system_list(&plan->arena, "%s/events", pmu->folder); *name;
		     name++)
			suggestion_offer(&suggestion, *name);
	}

	const char *kind = *spelling->terms ? "PMU or event" : "event";
	const char *obstacle = suggestion.best ? NULL : offer_vendor_names(plan, &suggestion);
	if (obstacle && !suggestion.best)
		return error_create("unknown %s '%s'; %s", kind, spelling->name, obstacle);
	return suggestion_error(&suggestion, kind, "");
}

static struct error *spell(struct spelling *spelling, char *word)
{
	char *rest = word + strcspn(word, "/:");
	bool has_terms = *rest == '/';

	*spelling = (struct spelling){ word, "", "" };
	if (!*rest)
		return NULL;
	*rest++ = '\0';
	if (has_terms) {
		spelling->terms = strsep(&rest, "/");
		if (!rest)
			return error_create("its terms must end with a slash");
		rest += *rest == ':';
	}
	spelling->modifiers = rest;
	return NULL;
}

/* What was taken for modifiers is the tracepoint's name, and perhaps its terms and modifiers. */
static struct error *add_tracepoints(struct plan *plan, const struct spelling *system,
				     event_vector *events)
{
	struct spelling tracepoint;
	size_t first = events->count;

	TRY(spell(&tracepoint, arena_string(&plan->arena, system->modifiers)));
	TRY(tracepoints_find(plan, system->name, tracepoint.name, events));

	const char **terms = arena_split(&plan->arena, tracepoint.terms, ",");
	for (size_t i = first; i < events->count; i++) {
		events->items[i].modifiers = tracepoint.modifiers;
		for (const char **term = terms; *term; term++)
			TRY(event_term_apply(plan, &events->items[i], *term));
	}
	return NULL;
}

static struct error *add_breakpoint(struct plan *plan, const char *word, event_vector *events)
{
	struct planned_event event = { 0 };
	struct spelling spelling;
	size_t length;

	TRY(breakpoint_parse(&event.attr, word, &length));
	TRY(spell(&spelling, arena_string(&plan->arena, word + length)));
	spelling.name = arena_copy(&plan->arena, word, length);
	return add_as_spelled(plan, event, &spelling, events);
}

static bool find_tool_event(struct attr *attr, const char *name)
{
	for (enum tool_event tool = 0; tool < TOOL_EVENT_COUNT; tool++) {
		if (strcasecmp(name, tool_event_names[tool]) == 0) {
			*attr = (struct attr){ TYPE_TOOL, .config = tool };
			return true;
		}
	}
	return false;
}

static bool consists_of(const char *string, const char *letters)
{
	return !string[strspn(string, letters)];
}

/* Looks in sysfs, then among the vendor's names and then in tracefs, until one of them has it. */
static struct error *add_listed(struct plan *plan, const struct spelling *spelling, bool has_terms,
				event_vector *events)
{
	size_t count = events->count;

	TRY(add_on_each_pmu(plan, spelling, false, events));
	if (events->count == count && has_terms)
		TRY(add_on_family(plan, spelling, events));
	if (events->count == count && consists_of(spelling->modifiers, EVENT_MODIFIERS))
		TRY(add_vendor_events(plan, spelling, events));
	if (events->count > count)
		return NULL;
	/* No tracepoint has a name as short as the usual modifiers, unless it is a pattern. */
	if (!has_terms && !consists_of(spelling->modifiers, "ukhpP"))
		return add_tracepoints(plan, spelling, events);
	return explain_unknown(plan, spelling);
}

struct error *event_names_resolve(struct plan *plan, const char *word, event_vector *events)
{
	struct planned_event event = { 0 };
	struct spelling spelling;

	if (breakpoint_is_named(word))
		return error_within(add_breakpoint(plan, word, events), "%s", word);
	TRY(error_within(spell(&spelling, arena_string(&plan->arena, word)), "%s", word));

	bool has_terms = word[strlen(spelling.name)] == '/';
	const struct pmu *pmu = has_terms ? pmus_find(&plan->pmus, spelling.name) : NULL;
	if (pmu)
		return add_on_pmu(plan, pmu, spelling.terms, spelling.modifiers, events);

	bool is_tool = find_tool_event(&event.attr, spelling.name);
	if (is_tool && !plan->takes_tool_events)
		return error_create("%s takes no samples; only `perch stat` counts it", word);
	if (!is_tool && !find_builtin(&event.attr, spelling.name))
		return add_listed(plan, &spelling, has_terms, events);

	bool needs_core = !is_tool && event.attr.type != TYPE_SOFTWARE;
	if (needs_core && plan->pmus.is_hybrid)
		return add_on_each_pmu(plan, &spelling, true, events);
	event.pmu = needs_core ? pmus_only_core(&plan->pmus) : NULL;
	return error_within(add_as_spelled(plan, event, &spelling, events), "%s", word);
}
