/* Pairs the recordings' events: first by name, and then the remaining ones by what they count. */
#include "analysis/diff/run.h"
#include "analysis/select/hybrid.h"

typedef const char *describer(const struct diff_run *run, const struct event_set *event_set,
			      struct arena *arena);

static const char *describe_name(const struct diff_run *run, const struct event_set *event_set,
				 struct arena *arena)
{
	return event_set->title;
}

/* Tracepoints and most PMUs are numbered anew at each boot, so only their names can be trusted. */
static const char *describe_count(const struct diff_run *run, const struct event_set *event_set,
				  struct arena *arena)
{
	const struct header *header = session_header(run_profile(run)->session);
	const struct event *event = run_event(run, event_set);
	const char *pmu = hybrid_core_pmu(header, event_set->events.items[0]);
	const char *core = pmu && !event_set->is_merged ? pmu : "";

	if (event->role != ROLE_SAMPLES)
		return event->name;
	if (attr_is_clock(&event->attr))
		return "a clock";
	if (attr_is_generic_hardware(&event->attr) || event->attr.type == TYPE_SOFTWARE)
		return arena_format(arena, "%s/%u:%u", core, event->attr.type,
				    (u32)event->attr.config);
	if (event->attr.type == TYPE_RAW && !pmu)
		return arena_format(arena, "r%" PRIx64, event->attr.config);
	return pmu ? arena_format(arena, "%s/%s", core, hybrid_plain_name(arena, event->name))
		   : event->name;
}

/* Gives each pairing that still lacks this run the first unused event set of equal description. */
static void pair_by(describer *describe, const struct diff_run *runs, size_t run,
		    const pairing_vector *pairings, bool *is_taken)
{
	const struct event_sets *event_sets = runs[run].event_sets;
	AUTO_FREE const char **descriptions = NEW_ARRAY(const char *, event_sets->all.count);
	struct arena arena = { 0 };

	for (size_t i = 0; i < event_sets->all.count; i++)
		descriptions[i] = describe(&runs[run], &event_sets->all.items[i], &arena);
	vector_each (pairing, pairings) {
		const char *wanted = describe(runs, pairing->event_sets[0], &arena);

		for (size_t i = 0; i < event_sets->all.count && !pairing->event_sets[run]; i++) {
			if (!is_taken[i] && string_equals(descriptions[i], wanted)) {
				pairing->event_sets[run] = &event_sets->all.items[i];
				is_taken[i] = true;
			}
		}
	}
	arena_deinit(&arena);
}

static void add_notices_on_lack(const struct diff_run *owner, const struct event_set *event_set,
				const struct diff_run *other, struct notices *notices)
{
	if (run_has_samples(owner, event_set))
		notices_add(
			notices,
			(struct notice){ NOTICE_MATCHING, .cure = "record both with the same -e" },
			"%s lacks the event '%s' of %s, so that is not compared", other->name,
			event_set->title, owner->name);
}

static void pair_run(const struct diff_run *runs, size_t run, const pairing_vector *pairings,
		     struct notices *notices)
{
	const struct event_sets *event_sets = runs[run].event_sets;
	AUTO_FREE bool *is_taken = NEW_ARRAY(bool, event_sets->all.count);

	pair_by(describe_name, runs, run, pairings, is_taken);
	pair_by(describe_count, runs, run, pairings, is_taken);
	vector_each (pairing, pairings) {
		const struct event_set *before = pairing->event_sets[0],
				       *after = pairing->event_sets[run];

		if (!after)
			add_notices_on_lack(runs, before, &runs[run], notices);
		else if (!string_equals(before->title, after->title) &&
			 run_has_samples(runs, before))
			notices_add(notices, (struct notice){ NOTICE_MATCHING },
				    "'%s' of %s is compared with '%s' of %s", after->title,
				    runs[run].name, before->title, runs->name);
	}
	for (size_t i = 0; i < event_sets->all.count; i++) {
		if (!is_taken[i])
			add_notices_on_lack(&runs[run], &event_sets->all.items[i], runs, notices);
	}
}

static bool has_any_samples(const struct diff_run *runs, size_t count,
			    const struct pairing *pairing)
{
	for (size_t run = 0; run < count; run++) {
		if (pairing->event_sets[run] &&
		    run_has_samples(&runs[run], pairing->event_sets[run]))
			return true;
	}
	return false;
}

void runs_pair(const struct diff_run *runs, size_t count, pairing_vector *pairings,
	       struct arena *arena, struct notices *notices)
{
	size_t size = count * sizeof(const struct event_set *);
	pairing_vector all = { 0 };

	vector_each (event_set, &runs->event_sets->all) {
		vector_push(&all, { memset(arena_alloc(arena, size), 0, size) });
		vector_last(&all)->event_sets[0] = event_set;
	}
	for (size_t run = 1; run < count; run++)
		pair_run(runs, run, &all, notices);
	vector_each (pairing, &all) {
		if (has_any_samples(runs, count, pairing))
			vector_push(pairings, *pairing);
	}
	vector_deinit(&all);
}
