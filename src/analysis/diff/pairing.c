/* Pairs the recordings' events: first by name, and then the remaining ones by what they count. */
#include "analysis/diff/pairing.h"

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
		    const struct pairings *pairings, bool *is_taken)
{
	const struct event_sets *event_sets = runs[run].event_sets;
	AUTO_FREE const char **descriptions = NEW_ARRAY(const char *, event_sets->all.count);
	struct arena arena = { 0 };

	for (size_t i = 0; i < event_sets->all.count; i++)
		descriptions[i] = describe(&runs[run], &event_sets->all.items[i], &arena);
	vector_each (pairing, &pairings->all) {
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

static void pair_run(const struct diff_run *runs, size_t run, const struct pairings *pairings,
		     struct notices *notices)
{
	const struct event_sets *event_sets = runs[run].event_sets;
	AUTO_FREE bool *is_taken = NEW_ARRAY(bool, event_sets->all.count);

	pair_by(describe_name, runs, run, pairings, is_taken);
	pair_by(describe_count, runs, run, pairings, is_taken);
	vector_each (pairing, &pairings->all) {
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

void pairings_init(struct pairings *pairings, const struct diff_run *runs, size_t run_count)
{
	*pairings = (struct pairings){ .run_count = run_count };
	vector_each (event_set, &runs->event_sets->all) {
		vector_push(&pairings->all, { NEW_ARRAY(const struct event_set *, run_count),
					      NEW_ARRAY(struct run_table, run_count) });
		vector_last(&pairings->all)->event_sets[0] = event_set;
	}
}

static void pairing_deinit(struct pairing *pairing, size_t run_count)
{
	for (size_t run = 0; run < run_count; run++)
		run_table_deinit(&pairing->tables[run]);
	free(pairing->tables);
	free(pairing->event_sets);
}

void pairings_deinit(struct pairings *pairings)
{
	vector_each (pairing, &pairings->all)
		pairing_deinit(pairing, pairings->run_count);
	vector_deinit(&pairings->all);
	interner_deinit(&pairings->texts);
}

void pairings_add_run(struct pairings *pairings, const struct diff_run *runs, size_t run,
		      struct notices *notices)
{
	if (run)
		pair_run(runs, run, pairings, notices);
	vector_each (pairing, &pairings->all) {
		if (pairing->event_sets[run])
			run_table_init(&pairing->tables[run], &runs[run], pairing->event_sets[run],
				       &pairings->texts);
	}
}

void pairings_forget_run(struct pairings *pairings, size_t run)
{
	vector_each (pairing, &pairings->all)
		pairing->event_sets[run] = NULL;
}

static bool has_any_samples(const struct pairing *pairing, size_t run_count)
{
	for (size_t run = 0; run < run_count; run++) {
		if (pairing->tables[run].has_samples)
			return true;
	}
	return false;
}

void pairings_drop_empty(struct pairings *pairings)
{
	size_t kept = 0;

	vector_each (pairing, &pairings->all) {
		if (has_any_samples(pairing, pairings->run_count))
			pairings->all.items[kept++] = *pairing;
		else
			pairing_deinit(pairing, pairings->run_count);
	}
	pairings->all.count = kept;
}
