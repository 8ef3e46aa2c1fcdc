#include "profile/notices.h"

#include "base/number.h"
#include "session/cures.h"

enum {
	MOST_OBJECTS_LISTED = 3
};

/* Nearly every recording has a few samples in some stripped library. */
static const double least_percent_worth_telling = 0.5;

struct culprit {
	u64 samples;
	const char *name;
	char *cure;
	bool is_jit; /* its name differs in every run */
};

typedef VECTOR(struct culprit) culprit_vector;

static struct culprit culprit_of(const struct session *session, u32 id, u64 samples, char *cure)
{
	const struct object *object = id == NO_ID ? NULL : session_object(session, id);

	return (struct culprit){ samples, object ? object->long_name : "[unknown]", cure,
				 object && object_is_jit(object) };
}

static int compare_worst_first(const void *left, const void *right, void *context)
{
	const struct culprit *a = left, *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: strcmp(a->name, b->name);
}

static void mention_unlisted(size_t count, struct text *notice)
{
	if (count > MOST_OBJECTS_LISTED)
		text_format(notice, "\n  and %zu more, which `perch doctor` lists",
			    count - MOST_OBJECTS_LISTED);
}

/*
 * Adds a notice that lists the culprits, if their share is large enough or `always` is set. Frees
 * the culprits.
 */
static void add_notice_on_culprits(const struct session *session, culprit_vector *culprits,
				   u64 whole, enum notice_kind kind, const char *subject,
				   const char *trouble, bool always)
{
	AUTO_TEXT struct text notice = { 0 };
	u64 affected = 0;

	vector_sort(culprits, compare_worst_first, NULL);
	vector_each (culprit, culprits)
		affected += culprit->samples;
	text_format(&notice, "%.1f%% of the %s %s:", percent_of(affected, whole), subject, trouble);
	for (size_t i = 0; i < MIN(culprits->count, MOST_OBJECTS_LISTED); i++) {
		const struct culprit *culprit = &culprits->items[i];
		bool is_new = !i || !string_equals(culprit->cure, culprit[-1].cure);

		text_format(&notice, "\n  %5.1f%% %s: %s", percent_of(culprit->samples, whole),
			    culprit->name, is_new ? culprit->cure : "as for the line above");
	}
	mention_unlisted(culprits->count, &notice);

	const struct culprit *worst = culprits->count ? culprits->items : NULL;
	AUTO_FREE char *topic =
		string_format("%s %s", trouble, worst && !worst->is_jit ? worst->name : "");
	if (always || percent_of(affected, whole) >= least_percent_worth_telling)
		notices_add(session->notices,
			    (struct notice){ kind, .percent = percent_of(affected, whole),
					     .topic = topic },
			    "%s", text_string(&notice));
	vector_each (culprit, culprits)
		free(culprit->cure);
	vector_deinit(culprits);
}

void notices_of_stacks(const struct session *session, const struct stack_health *health)
{
	for (enum stack_end end = STACK_WHOLE + 1; end < STACK_ENDS; end++) {
		culprit_vector culprits = { 0 };

		vector_each (fault, &health->faults) {
			u32 object = fault->key.object;

			if (fault->key.end == end && fault->samples)
				vector_push(&culprits, culprit_of(session, object, fault->samples,
								  cure_for_stacks(session, health,
										  object, end)));
		}
		add_notice_on_culprits(session, &culprits, health->stacks, NOTICE_BROKEN_STACKS,
				       "stacks", stack_end_description(end), false);
	}
}

void notices_of_dwarf(const struct session *session)
{
	AUTO_TEXT struct text list = { 0 };
	size_t count = 0;

	for (u32 object = 0; object < session->images.count; object++) {
		AUTO_FREE char *cure =
			session->images.items[object] ? cure_for_dwarf(session, object) : NULL;

		if (cure && count++ < MOST_OBJECTS_LISTED)
			text_format(&list, "\n  %s: %s", session_object(session, object)->long_name,
				    cure);
	}
	mention_unlisted(count, &list);
	if (count)
		notices_add(session->notices, (struct notice){ NOTICE_NO_DEBUG_INFO },
			    "some inlined functions, types or lines are left out:%s",
			    text_string(&list));
}

static const char *cure_for_unmapped_user(const struct session *session)
{
	if (session->census.lost_records)
		return "the records of its mappings may be among those that were lost; record "
		       "with a larger -m";
	return "a process was running before the recording, and its mappings were not noted; "
	       "record "
	       "as its user or as root, and without --synth";
}

static const char *cure_for_unmapped_kernel(const struct session *session)
{
	if (!events_include_kernel(session_events(session)))
		return "the interrupt came only after the thread had entered the kernel; record "
		       "with more precision (:pp), or without :u";
	if (session->machine.objects.kernel == NO_ID)
		return "the recorder could not see the kernel's addresses; record as root, or "
		       "with kernel.kptr_restrict=0";
	return "a module or BPF program that the recorder did not know of; record as root, once "
	       "the module is loaded";
}

static void add_notice_on_unmapped(const struct session *session, const struct coverage *coverage)
{
	const struct {
		u64 samples;
		const char *name, *cure;
	} places[] = {
		{ coverage->unmapped_in_user, "user space", cure_for_unmapped_user(session) },
		{ coverage->unmapped_in_kernel, "the kernel", cure_for_unmapped_kernel(session) },
		{ coverage->unmapped - coverage->unmapped_in_user - coverage->unmapped_in_kernel,
		  "the hypervisor or firmware",
		  "no recording describes its code; record with :uk to leave it out" },
	};
	culprit_vector culprits = { 0 };

	array_each (place, places) {
		if (place->samples)
			vector_push(&culprits,
				    { place->samples, place->name, string_copy(place->cure) });
	}
	add_notice_on_culprits(session, &culprits, coverage->samples, NOTICE_NO_SYMBOLS, "samples",
			       "are where no mapping was recorded", false);
}

void notices_of_coverage(const struct session *session, const struct coverage *coverage)
{
	u32 kernel = session->machine.objects.kernel;
	culprit_vector culprits = { 0 };
	bool saw_other_build = false;

	for (u32 object = 0; object < coverage->objects.count; object++) {
		u64 samples = coverage->objects.items[object].unnamed;
		char *cure = samples ? cure_for_symbols(session, object) : NULL;

		if (cure) {
			vector_push(&culprits, culprit_of(session, object, samples, cure));
			enum image_trouble trouble = image_trouble(session_image(session, object));

			saw_other_build |= trouble == IMAGE_OTHER_BUILD || trouble == IMAGE_CHANGED;
		}
	}
	add_notice_on_culprits(session, &culprits, coverage->samples, NOTICE_NO_SYMBOLS, "samples",
			       "have no symbol", saw_other_build);
	add_notice_on_unmapped(session, coverage);
	if (session->search.vmlinux && kernel != NO_ID &&
	    image_trouble(session_image(session, kernel)) == IMAGE_OTHER_BUILD)
		notices_add(session->notices, (struct notice){ NOTICE_NO_SYMBOLS },
			    "%s was not used: it is not the build of the recorded kernel",
			    session->search.vmlinux);
	if (coverage->in_guests)
		notices_add(session->notices,
			    (struct notice){
				    NOTICE_NOT_DECODED,
				    .percent = percent_of(coverage->in_guests, coverage->samples),
				    .topic = "guests" },
			    "%.1f%% of the samples are in virtual machines; they count in the "
			    "totals but are not shown",
			    percent_of(coverage->in_guests, coverage->samples));
}

void notices_of_records(const struct session *session)
{
	const struct census *census = &session->census;
	struct notices *notices = session->notices;
	u64 samples = census->records[RECORD_SAMPLE], unreadable = census->unreadable;
	/* Newer recorders report the same losses in both LOST and LOST_SAMPLES records. */
	u64 lost = MAX(census->lost_samples, census->lost_records);

	if (lost)
		notices_add(
			notices,
			(struct notice){ NOTICE_LOST,
					 .cure = "record again with a larger -m or a lower -F",
					 .percent = percent_of(lost, saturating_add(samples, lost)),
					 .topic = "lost samples" },
			"%" PRIu64 " samples (%.1f%%) were lost while recording", lost,
			percent_of(lost, saturating_add(samples, lost)));
	if (unreadable)
		notices_add(notices,
			    (struct notice){ NOTICE_DAMAGED,
					     .percent = percent_of(unreadable, samples),
					     .names_source = true },
			    "%s: %" PRIu64 " damaged records were skipped, beside %" PRIu64
			    " samples in all",
			    session->reader.name, unreadable, samples);
	if (census->late)
		notices_add(
			notices,
			(struct notice){ NOTICE_INFO, .percent = percent_of(census->late, samples),
					 .topic = "late records" },
			"%" PRIu64 " records were written out of order; they were used, but late",
			census->late);
	if (census->records[RECORD_AUXTRACE])
		notices_add(notices, (struct notice){ NOTICE_NOT_DECODED },
			    "the recording has an AUX trace (Intel PT, Arm SPE or the "
			    "like), which was skipped; only its ordinary samples count");
	if (samples && !events_include_kernel(session_events(session)))
		notices_add(
			notices,
			(struct notice){
				NOTICE_NOT_RECORDED,
				.cure = "for time in the kernel too, record without :u, as root or "
					"with kernel.perf_event_paranoid=1" },
			"only user space was recorded");
	debuginfod_add_notices(session->search.servers, notices);
}

void notices_of_profile(const struct profile *profile)
{
	const struct session *session = profile->session;
	struct coverage coverage = { 0 };

	coverage_add_profile(&coverage, profile);
	if (session->detail == DETAIL_SYMBOL)
		notices_of_coverage(session, &coverage);
	else if (session->detail == DETAIL_OBJECT)
		add_notice_on_unmapped(session, &coverage);
	coverage_deinit(&coverage);
	notices_of_stacks(session, &profile->tally.health);
	notices_of_dwarf(session);
	notices_of_records(session);
	if (profile->periods_overflow)
		notices_add(session->notices,
			    (struct notice){ NOTICE_DAMAGED,
					     .cure = "-F sample,sym counts samples instead",
					     .names_source = true },
			    "%s is damaged: its periods add up to more than 2^64, so the shares "
			    "are wrong",
			    session->reader.name);
	if (coverage.samples)
		return;
	if (session->census.records[RECORD_SAMPLE] > session->census.unreadable)
		notices_add(session->notices,
			    (struct notice){ NOTICE_EMPTY, .cure = "check --time and --cpu",
					     .names_source = true },
			    "the filters leave none of the samples in %s", session->reader.name);
	else
		notices_add(session->notices, (struct notice){ NOTICE_EMPTY, .names_source = true },
			    "%s has no samples", session->reader.name);
}

void notices_of_sampling(const struct profile *profile)
{
	struct coverage coverage = { 0 };

	coverage_add_profile(&coverage, profile);
	notices_of_coverage(profile->session, &coverage);
	coverage_deinit(&coverage);
	notices_of_stacks(profile->session, &profile->tally.health);
}
