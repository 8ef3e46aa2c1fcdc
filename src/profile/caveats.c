#include "profile/caveats.h"

#include "base/number.h"
#include "base/sort.h"

enum {
	MOST_OBJECTS_LISTED = 3
};

/* Nearly every recording has a few samples in some stripped library. */
static const double least_percent_worth_telling = 0.5;

static u64 *unnamed_in(struct coverage *coverage, u32 object)
{
	if (object >= coverage->unnamed.count)
		vector_extend(&coverage->unnamed, object + 1 - coverage->unnamed.count);
	return &coverage->unnamed.items[object];
}

void coverage_add(struct coverage *coverage, const struct site *site, u64 samples)
{
	coverage->samples += samples;
	if (site->location.mode == MODE_GUEST_KERNEL || site->location.mode == MODE_GUEST_USER)
		coverage->in_guests += samples;
	else if (site->object && !site->symbol)
		*unnamed_in(coverage, site->location.object) += samples;
}

/* Entries lead to their sites at random, so their samples are gathered by location first. */
static void coverage_add_profile(struct coverage *coverage, const struct profile *profile)
{
	AUTO_FREE u64 *samples = profile_samples_by_location(profile);

	for (size_t location = 0; location < profile->tally.locations.count; location++)
		coverage_add(coverage, &profile->sites[location], samples[location]);
}

void coverage_merge(struct coverage *into, struct coverage *from)
{
	into->samples += from->samples;
	into->in_guests += from->in_guests;
	for (u32 object = 0; object < from->unnamed.count; object++)
		*unnamed_in(into, object) += from->unnamed.items[object];
	coverage_deinit(from);
}

void coverage_deinit(struct coverage *coverage)
{
	vector_deinit(&coverage->unnamed);
}

static const char *kernel_remedy(enum image_trouble trouble)
{
	if (trouble == IMAGE_HIDDEN)
		return "its addresses are hidden from you; run as root, or `sysctl "
		       "kernel.kptr_restrict=0`";
	if (trouble == IMAGE_UNREADABLE)
		return "its kallsyms has no symbols in it; give a copy of /proc/kallsyms with "
		       "--kallsyms";
	if (trouble == IMAGE_OTHER_BUILD)
		return "the vmlinux is of another build; give the recorded one with -k";
	return "not the kernel that runs here; give its symbols with --kallsyms or -k";
}

static const char *remedy(const struct object *object, enum image_trouble trouble)
{
	if (object->kind == OBJECT_KERNEL)
		return kernel_remedy(trouble);
	if (trouble == IMAGE_UNTRUSTED)
		return "it belongs to another user; -f reads it anyway";
	if (object->kind == OBJECT_JIT)
		return "not found; have the runtime write it (node --perf-basic-prof, python -X "
		       "perf)";
	if (trouble == IMAGE_OTHER_BUILD)
		return "its build id differs from the recording's; give the recorded build with "
		       "--symfs";
	if (trouble == IMAGE_UNVERIFIABLE)
		return "of another kernel, and with no build id to check; vouch for its files with "
		       "--symfs";
	if (trouble == IMAGE_STRIPPED)
		return "stripped; install its debug symbols";
	return "not found; give a copy of the recorded machine's files with --symfs";
}

struct culprit {
	u64 rank; /* lowest for the most samples */
	u32 object;
	enum image_trouble trouble;
};

typedef VECTOR(struct culprit) culprit_vector;

static void tell_of_culprits(const struct session *session, const struct coverage *coverage,
			     const culprit_vector *culprits, u64 unnamed)
{
	AUTO_TEXT struct text notice = { 0 };

	text_format(&notice, "%.1f%% of the samples have no symbol:",
		    percent_of(unnamed, coverage->samples));
	for (size_t i = 0; i < MIN(culprits->count, MOST_OBJECTS_LISTED); i++) {
		const struct culprit *culprit = &culprits->items[i];
		const struct object *object = session_object(session, culprit->object);

		text_format(&notice, "\n  %5.1f%% %s: %s",
			    percent_of(coverage->unnamed.items[culprit->object], coverage->samples),
			    object->long_name, remedy(object, culprit->trouble));
	}
	if (culprits->count > MOST_OBJECTS_LISTED)
		text_format(&notice, "\n  and %zu more", culprits->count - MOST_OBJECTS_LISTED);
	notices_add(session->notices, "%s", text_string(&notice));
}

void caveats_of_coverage(const struct session *session, const struct coverage *coverage)
{
	u32 kernel = session->machine.objects.kernel;
	culprit_vector culprits = { 0 };
	bool saw_other_build = false;
	u64 unnamed = 0;

	for (u32 object = 0; object < coverage->unnamed.count; object++) {
		u64 samples = coverage->unnamed.items[object];
		enum image_trouble trouble =
			samples ? image_trouble(session_image(session, object)) : IMAGE_FINE;

		if (trouble != IMAGE_FINE) {
			vector_push(&culprits, { UINT64_MAX - samples, object, trouble });
			saw_other_build |= trouble == IMAGE_OTHER_BUILD;
			unnamed += samples;
		}
	}
	vector_sort_by(&culprits, rank);
	if (saw_other_build ||
	    percent_of(unnamed, coverage->samples) >= least_percent_worth_telling)
		tell_of_culprits(session, coverage, &culprits, unnamed);
	vector_deinit(&culprits);

	if (session->search.vmlinux && kernel != NO_ID &&
	    image_trouble(session_image(session, kernel)) == IMAGE_OTHER_BUILD)
		notices_add(session->notices,
			    "%s was not used: it is not the build of the recorded kernel",
			    session->search.vmlinux);
	if (coverage->in_guests)
		notices_add(session->notices,
			    "%.1f%% of the samples are in virtual machines; they count in the "
			    "totals but are not shown",
			    percent_of(coverage->in_guests, coverage->samples));
}

void caveats_of_recording(const struct session *session, bool shows_stacks)
{
	const struct census *census = &session->census;
	struct notices *notices = session->notices;
	u64 samples = census->records[RECORD_SAMPLE], unreadable = census->unreadable;
	/* Newer recorders tell of the same losses in both ways. */
	u64 lost = MAX(census->lost_samples, census->lost_records);

	if (lost)
		notices_add(notices,
			    "%" PRIu64 " samples (%.1f%%) were lost while recording; record again "
			    "with a larger -m or a lower -F",
			    lost, percent_of(lost, saturating_add(samples, lost)));
	if (unreadable)
		notices_add(notices,
			    "%s: %" PRIu64 " damaged records were skipped, beside %" PRIu64
			    " samples in all",
			    session->reader.name, unreadable, samples);
	if (census->late)
		notices_add(notices,
			    "%" PRIu64
			    " records were written out of order; they were used, but late",
			    census->late);
	if (census->records[RECORD_AUXTRACE])
		notices_add(notices, "the recording has an AUX trace (Intel PT, Arm SPE or the "
				     "like), which was skipped; only its ordinary samples count");
	if (samples && !events_include_kernel(session_events(session)))
		notices_add(notices, "only user space was recorded; for time in the kernel too, "
				     "record as root or with kernel.perf_event_paranoid=1");
	if (shows_stacks && census->records[RECORD_CALLCHAIN_DEFERRED])
		notices_add(notices, "deferred user stacks are left out; record with -g rather "
				     "than --call-graph fp,defer");
	if (samples && shows_stacks &&
	    events_sample_types(session_events(session)) & SAMPLE_STACK_USER)
		notices_add(notices, "user stacks recorded with --call-graph dwarf are not "
				     "unwound; record with -g and frame pointers");
}

void caveats_of_profile(const struct profile *profile, bool shows_stacks)
{
	const struct session *session = profile->session;
	struct coverage coverage = { 0 };

	coverage_add_profile(&coverage, profile);
	if (session->detail == DETAIL_SYMBOL)
		caveats_of_coverage(session, &coverage);
	coverage_deinit(&coverage);
	caveats_of_recording(session, shows_stacks);
	if (coverage.samples)
		return;
	if (session->census.records[RECORD_SAMPLE] > session->census.unreadable)
		notices_add(session->notices,
			    "the filters leave none of the samples in %s; check --time and --cpu",
			    session->reader.name);
	else
		notices_add(session->notices, "%s has no samples", session->reader.name);
}
