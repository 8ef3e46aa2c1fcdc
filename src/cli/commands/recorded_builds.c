#include "cli/commands/recorded_builds.h"

#include "profile/notices.h"

/* Copies of stacks are not unwound, as that would take the very binaries that are asked about. */
static struct error *find_sampled(struct workspace *workspace, build_vector *builds)
{
	const struct session *session = workspace->session;
	u64 sample_types = events_sample_types(session_events(session));
	bool has_chains = sample_types & SAMPLE_CALLCHAIN && !(sample_types & SAMPLE_STACK_USER);
	const struct profile_needs needs = { { .merges_threads = true,
					       .most_frames = has_chains ? MOST_FRAMES : 0 } };

	TRY(workspace_load_unselected(workspace, &needs));
	notices_of_records(session);

	AUTO_FREE bool *is_listed = NEW_ARRAY(bool, session->machine.objects.all.count);
	vector_each (location, &workspace->profile.tally.locations) {
		u32 id = location->key.object;

		if (id == NO_ID || is_listed[id])
			continue;
		is_listed[id] = true;
		vector_push(builds, { session_object(session, id)->path,
				      session_object(session, id)->build_id });
	}
	return NULL;
}

static int compare_builds(const void *a, const void *b, void *context)
{
	const struct recorded_build *left = a, *right = b;
	int order = strcmp(left->path, right->path);

	return order ? order : memcmp(left->id.bytes, right->id.bytes, sizeof(left->id.bytes));
}

struct error *recorded_builds_list(struct workspace *workspace, bool only_sampled,
				   build_vector *builds)
{
	const struct header *header = workspace_header(workspace);
	size_t distinct = 0;

	/* Without a list in the header, the ids are in the records of mappings. */
	if (only_sampled || header->is_pipe || !header_has(header, FEATURE_BUILD_ID)) {
		TRY(find_sampled(workspace, builds));
	} else {
		vector_each (build, &header->builds)
			vector_push(builds, *build);
	}
	vector_sort(builds, compare_builds, NULL);
	vector_each (build, builds) {
		if (!distinct || compare_builds(&builds->items[distinct - 1], build, NULL))
			builds->items[distinct++] = *build;
	}
	builds->count = distinct;
	return NULL;
}

void recorded_build_print(const struct recorded_build *build, struct text *text)
{
	text_format(text, "%-*s ", 2 * BUILD_ID_MAX_SIZE, build_id_format(&build->id).hex);
	text_printable(text, build->path);
	text_char(text, '\n');
}
