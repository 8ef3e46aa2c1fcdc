#include "analysis/workspace/diff.h"

#include "analysis/diff/names.h"
#include "analysis/workspace/models.h"

typedef struct error *loading_step(struct diff_workspace *diff, const struct diff_request *request,
				   size_t index);

static const char *name_of(struct diff_workspace *diff, const char *path)
{
	return string_make_printable(
		arena_string(&diff->arena, string_equals(path, "-") ? "standard input" : path));
}

static void add_side(struct diff_workspace *diff, const struct diff_request *request, size_t first,
		     size_t count)
{
	const char *name = name_of(diff, request->paths->items[first]);

	if (count > 1)
		name = arena_format(&diff->arena, "%s and %zu more", name, count - 1);
	vector_push(&diff->sides, { name, first, count });
}

static void add_sides(struct diff_workspace *diff, const struct diff_request *request)
{
	size_t before = request->baseline_runs;

	if (before) {
		add_side(diff, request, 0, before);
		add_side(diff, request, before, diff->count - before);
		return;
	}
	for (size_t run = 0; run < diff->count; run++)
		add_side(diff, request, run, 1);
}

static size_t side_of(const struct diff_request *request, size_t run)
{
	return request->baseline_runs ? run >= request->baseline_runs : run;
}

static bool have_same_keys(const struct diff_run *a, const struct diff_run *b)
{
	bool are_same = a->keys.count == b->keys.count;

	for (size_t key = 0; are_same && key < a->keys.count; key++)
		are_same = string_equals(run_key(a, key)->heading, run_key(b, key)->heading);
	return are_same;
}

static struct error *compile_run(struct diff_run *run, const struct diff_run *baseline,
				 const struct query_options *query, const struct header *header)
{
	TRY(run_compile(run, query, header));
	if (query->children && !run->query.options.children)
		return error_create(run->query.uses_types
					    ? "--children: a data type has no callers"
					    : "--children needs call stacks; record with -g");
	if (!have_same_keys(baseline, run))
		return error_create("its tracepoints have other fields than the baseline's");
	return NULL;
}

static struct error *open_run(struct diff_workspace *diff, const struct diff_request *request,
			      size_t index)
{
	struct workspace *workspace = &diff->workspaces[index];
	struct diff_run *run = &diff->runs[index];
	struct workspace_options options = request->workspace;
	const char *path = request->paths->items[index];

	run->name = name_of(diff, path);
	options.name = run->name;
	options.session.path = path;
	options.times = request->times->items[index];
	options.sibling = index ? diff->workspaces : NULL;
	TRY(workspace_open(workspace, &options));
	return workspace_name_error(workspace, compile_run(run, diff->runs, request->query,
							   workspace_header(workspace)));
}

static struct error *read_run(struct diff_workspace *diff, const struct diff_request *request,
			      size_t index)
{
	struct workspace *workspace = &diff->workspaces[index];
	struct profile_needs needs =
		query_needs(&diff->runs[index].query, workspace_header(workspace));
	struct selection_options selected = request->query->selection;

	TRY(workspace_name_error(workspace,
				 selection_check(&selected, workspace_header(workspace))));
	if (request->needs_stacks)
		workspace_widen_needs(workspace, &selected, &needs);
	selected.transforms.count = 0; /* Their patterns must wait for the renames. */
	return workspace_load(workspace, &selected, &needs);
}

static bool has_same_build(const struct session *other, const struct session *session, u32 id)
{
	const struct object *object = session_object(session, id);
	const struct elf_file *file =
		object->build_id.size ? NULL : image_binary(session_image(session, id));

	for (u32 i = 0; i < other->images.count; i++) {
		const struct object *twin = session_object(other, i);

		if (string_equals(twin->name, object->name) &&
		    (object->build_id.size ? build_id_equals(&twin->build_id, &object->build_id)
					   : file && file == image_binary(session_image(other, i))))
			return true;
	}
	return false;
}

/* Returns, for each of the session's objects, whether any side lacks that build of it. */
static bool *find_rebuilt(const struct diff_workspace *diff, const struct session *session)
{
	bool *is_rebuilt = NEW_ARRAY(bool, session->images.count);

	for (u32 object = 0; object < session->images.count; object++) {
		vector_each (side, &diff->sides)
			is_rebuilt[object] |= !has_same_build(
				diff->workspaces[side->first_run].session, session, object);
	}
	return is_rebuilt;
}

/* A function that is named for its address is the same one only in the same build. */
static struct error *ungroup_rebuilt_code(struct diff_workspace *diff,
					  const struct diff_request *request, size_t index)
{
	struct profile *profile = &diff->workspaces[index].profile;

	if (!profile->session->options.groups_unnamed)
		return NULL;

	AUTO_FREE bool *is_rebuilt = find_rebuilt(diff, profile->session);
	profile_ungroup_unnamed(profile, is_rebuilt);
	return NULL;
}

/* The runs of one side repeat each other's renames, and each has a JIT process of its own. */
static void add_notice_of_rename(struct diff_workspace *diff, const struct diff_request *request,
				 size_t index, const struct rename *rename)
{
	const struct side *side = &diff->sides.items[side_of(request, index)];
	struct notices notices = { .parent = request->workspace.session.notices,
				   .source = side->name };

	if (index == side->first_run || !object_is_jit(rename->after))
		notices_add(&notices,
			    (struct notice){ NOTICE_MATCHING,
					     .cure = "--exact-names keeps them apart" },
			    "%s is taken for %s of %s", rename->after->name, rename->before->name,
			    diff->runs->name);
}

static struct error *find_renames(struct diff_workspace *diff, const struct diff_request *request,
				  size_t index)
{
	struct workspace *workspace = &diff->workspaces[index];
	struct filter *filter = &request->query->selection.filter;
	struct diff_run *run = &diff->runs[index];

	if (request->exact_names)
		return NULL;
	names_admit_clones(&filter->symbols, &workspace->profile);
	names_admit_clones(&request->query->rows.symbols, &workspace->profile);
	if (!index)
		return NULL;
	renames_find(&run->renames, &diff->workspaces->profile, &workspace->profile);
	renames_widen_filter(&run->renames, filter);
	vector_each (rename, &run->renames) {
		vector_push(&diff->renames, *rename);
		add_notice_of_rename(diff, request, index, rename);
	}
	return NULL;
}

/* Only now are the filters complete. */
static struct error *select_run(struct diff_workspace *diff, const struct diff_request *request,
				size_t index)
{
	struct workspace *workspace = &diff->workspaces[index];
	struct diff_run *run = &diff->runs[index];

	run->query.options.selection = request->query->selection;
	run->query.options.selection.renames = diff->renames;
	run->query.options.rows = request->query->rows;
	workspace_select(workspace, &run->query.options.selection);
	run->source = workspace_table_source(workspace, &run->query);
	run->event_sets = &workspace->event_sets;
	return NULL;
}

static struct error *reduce_run(struct diff_workspace *diff, const struct diff_request *request,
				size_t index)
{
	const struct profile *profile = &diff->workspaces[index].profile;

	if (!index)
		pairings_init(&diff->pairings, diff->runs, diff->count);
	pairings_add_run(&diff->pairings, diff->runs, index, request->workspace.session.notices);
	if (!diff->runs->has_lines || request->exact_names)
		return NULL;

	AUTO_FREE bool *is_rebuilt = find_rebuilt(diff, profile->session);
	definitions_add(&diff->definitions[side_of(request, index)], profile, is_rebuilt);
	return NULL;
}

static loading_step *const steps[] = { read_run, ungroup_rebuilt_code, find_renames, select_run,
				       reduce_run };

static bool stays_open(const struct diff_workspace *diff, const struct diff_request *request,
		       size_t index)
{
	return request->needs_stacks ||
	       index == diff->sides.items[side_of(request, index)].first_run;
}

/* Each step needs what the one before has found out about all of these runs. */
static struct error *load_open_runs(struct diff_workspace *diff, const struct diff_request *request)
{
	array_each (step, steps) {
		for (size_t i = 0; i < diff->count; i++) {
			if (stays_open(diff, request, i))
				TRY((*step)(diff, request, i));
		}
	}
	return NULL;
}

static void close_run(struct diff_workspace *diff, size_t index)
{
	run_deinit(&diff->runs[index]);
	workspace_close(&diff->workspaces[index]);
	diff->runs[index] = (struct diff_run){ diff->runs[index].name };
	diff->workspaces[index] = (struct workspace){ 0 };
}

static struct error *load_and_close(struct diff_workspace *diff, const struct diff_request *request,
				    size_t index)
{
	size_t open_renames = diff->renames.count;

	array_each (step, steps)
		TRY((*step)(diff, request, index));
	pairings_forget_run(&diff->pairings, index);
	close_run(diff, index);
	diff->renames.count = open_renames;
	return NULL;
}

struct error *diff_workspace_load(struct diff_workspace *diff, const struct diff_request *request)
{
	size_t count = request->paths->count;

	*diff = (struct diff_workspace){ count, NEW_ARRAY(struct workspace, count),
					 NEW_ARRAY(struct diff_run, count) };
	add_sides(diff, request);
	diff->definitions = NEW_ARRAY(struct definitions, diff->sides.count);

	/* All are opened before any is read, so that a wrong name costs no time. */
	for (size_t i = 0; i < count; i++)
		TRY(open_run(diff, request, i));
	TRY(load_open_runs(diff, request));
	for (size_t i = 0; i < count; i++) {
		if (!stays_open(diff, request, i))
			TRY(load_and_close(diff, request, i));
	}
	pairings_drop_empty(&diff->pairings);
	for (size_t side = 1; side < diff->sides.count; side++)
		line_shifts_init(&diff->sides.items[side].line_shifts, diff->definitions,
				 &diff->definitions[side]);
	return NULL;
}

/* The first workspace owns what they all share, so it goes last. */
void diff_workspace_close(struct diff_workspace *diff)
{
	for (size_t i = diff->count; i-- > 0;)
		close_run(diff, i);
	for (size_t side = 0; side < diff->sides.count; side++) {
		line_shifts_deinit(&diff->sides.items[side].line_shifts);
		definitions_deinit(&diff->definitions[side]);
	}
	free(diff->definitions);
	free(diff->runs);
	free(diff->workspaces);
	vector_deinit(&diff->sides);
	pairings_deinit(&diff->pairings);
	vector_deinit(&diff->renames);
	arena_deinit(&diff->arena);
}

void diff_workspace_compare(const struct diff_workspace *diff, const struct pairing *pairing,
			    const struct comparison_options *options, struct comparison *comparison)
{
	comparison_init(comparison, diff->runs, diff->sides.items, diff->sides.count,
			&diff->pairings, pairing, options);
}
