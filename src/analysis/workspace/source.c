/* Opening and closing what a workspace reads: a file, a pipe, a directory or the live machine. */
#include "analysis/workspace/source.h"

#include <sys/stat.h>

#include "base/file.h"
#include "binary/find/process_maps.h"
#include "perfdata/standard_input.h"
#include "profile/notices.h"
#include "session/live.h"

static void prepare(struct workspace *workspace, const struct workspace_options *options)
{
	struct session_options *opening = &workspace->options.session;
	const struct session_options *shared =
		options->sibling ? &options->sibling->options.session : NULL;

	*workspace = (struct workspace){
		*options, { .parent = options->session.notices, .source = options->name }
	};
	elf_files_init();
	opening->notices = &workspace->notices;
	opening->pool = shared ? shared->pool : pool_create(options->jobs);
	opening->binaries = shared ? shared->binaries : loaded_binaries_create();

	struct source_search sources = options->sources;
	sources.root = opening->search.root;
	sources.servers = opening->binaries->servers;
	sources.archives = opening->further_count ? &opening->binaries->archives : NULL;
	source_files_init(&workspace->sources, &sources);
}

static bool any_path_is(const struct workspace *workspace, bool (*is)(const char *path))
{
	const struct session_options *opening = &workspace->options.session;
	bool is_found = is(opening->path);

	for (size_t i = 0; i < opening->further_count; i++)
		is_found |= is(opening->further_paths[i]);
	return is_found;
}

static bool is_standard_input(const char *path)
{
	return string_equals(path, "-");
}

static bool is_named_pipe(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool workspace_can_read_again(const struct workspace *workspace)
{
	return workspace->live ||
	       (workspace->options.may_read_again && !any_path_is(workspace, is_named_pipe));
}

static bool is_private(const char *path)
{
	AUTO_FREE char *header = string_format("%s/data", path);

	if (is_standard_input(path))
		return file_is_private("/dev/stdin", NULL);
	return file_is_private(access(header, F_OK) == 0 ? header : path, NULL);
}

bool workspace_is_private(const struct workspace *workspace)
{
	return workspace->live || any_path_is(workspace, is_private);
}

struct error *workspace_rewind(struct workspace *workspace)
{
	session_close(workspace->session);
	if (any_path_is(workspace, is_standard_input))
		lseek(STDIN_FILENO, 0, SEEK_SET);
	TRY(session_open(workspace->session, &workspace->options.session));
	if (workspace->extent.last) {
		workspace->session->reader.header.first_sample_time = workspace->extent.first;
		workspace->session->reader.header.last_sample_time = workspace->extent.last;
	}
	return NULL;
}

static bool note_extent(void *data, const struct ordered_record *records, size_t count,
			struct job *aside)
{
	struct time_range *extent = data;

	for (size_t i = 0; i < count && records[i].stamp.time < FIRST_FAKE_TIME; i++)
		*extent = (struct time_range){ extent->first ?: records[i].stamp.time,
					       records[i].stamp.time };
	return true;
}

static bool counts_from_ends(const char *times)
{
	return times && strpbrk(times, "+-") && !strchr(times, '%');
}

/* The header of a pipe does not say when its samples begin and end, so that takes a reading. */
static struct error *find_extent(struct workspace *workspace)
{
	if (workspace_header(workspace)->last_sample_time ||
	    !workspace->session->reader.stream.seekable)
		return NULL;
	TRY(sequence_run(workspace->session, &(struct filter){ 0 }, SEQUENCE_SAMPLES, note_extent,
			 &workspace->extent));
	return workspace_rewind(workspace);
}

struct error *workspace_name_error(const struct workspace *workspace, struct error *error)
{
	return workspace->options.name ? error_within(error, "%s", workspace->options.name) : error;
}

static struct error *parse_times(struct workspace *workspace)
{
	const struct header *header = workspace_header(workspace);

	TRY(time_ranges_parse(&workspace->times, workspace->options.times, header));
	return events_sample_types(&header->events) & SAMPLE_TIME
		       ? NULL
		       : error_create("the samples have no times; record with -T");
}

static struct error *check_completion(const struct workspace *workspace)
{
	const struct session *session = workspace->session;

	if (!(events_sample_types(session_events(session)) & SAMPLE_STACK_USER))
		return error_create(
			"--complete-stacks is for recordings made with --call-graph dwarf");
	if (is_standard_input(session->options.path) || !session->reader.stream.seekable)
		return error_create(
			"--complete-stacks reads the recording twice, so save it to a file first");
	return NULL;
}

/* Unwinds all the stacks once beforehand, so that it does not matter which sample comes first. */
static struct error *gather_links(struct workspace *workspace)
{
	const struct filter none = { 0 };
	const struct ingest_options options = {
		{ .merges_threads = true, .gathers_links = true, .most_frames = MOST_FRAMES },
		&none,
	};
	struct tally tally = { 0 };

	TRY(workspace_name_error(workspace, check_completion(workspace)));

	struct error *error = ingest(workspace->session, &options, &tally);
	workspace->links = tally.links;
	tally.links = (struct stack_links){ 0 };
	tally_deinit(&tally);
	return error ? error : workspace_rewind(workspace);
}

struct error *workspace_open(struct workspace *workspace, const struct workspace_options *options)
{
	prepare(workspace, options);
	if ((options->may_read_again || counts_from_ends(options->times)) &&
	    any_path_is(workspace, is_standard_input))
		TRY(standard_input_save());
	workspace->session = NEW(struct session);
	TRY(session_open(workspace->session, &workspace->options.session));
	workspace->sources.search.archive = workspace->session->search.archive;
	if (counts_from_ends(options->times))
		TRY(find_extent(workspace));
	if (options->times)
		TRY(workspace_name_error(workspace,
					 error_within(parse_times(workspace), "--time")));
	return options->completes_stacks ? gather_links(workspace) : NULL;
}

struct error *workspace_advance(struct workspace *workspace, bool reloads_maps)
{
	struct error *error = live_advance(workspace->live, reloads_maps);

	workspace->session = workspace->live->session;
	if (!error)
		process_maps_forget(workspace->session->search.maps);
	return error;
}

struct error *workspace_open_live(struct workspace *workspace,
				  const struct workspace_options *options,
				  const struct capture_options *capture, struct notices *notices)
{
	prepare(workspace, options);
	workspace->live = NEW(struct live);
	TRY(live_open(workspace->live, capture, &workspace->options.session, notices));
	return workspace_advance(workspace, false);
}

static void close_source(struct workspace *workspace)
{
	if (workspace->live) {
		live_close(workspace->live);
		free(workspace->live);
	} else if (workspace->session) {
		session_close(workspace->session);
		free(workspace->session);
	}
}

void workspace_close(struct workspace *workspace)
{
	if (workspace->selection.profile && !workspace->live)
		notices_of_dwarf(workspace->session);
	workspace_unload(workspace);
	close_source(workspace);
	source_files_deinit(&workspace->sources);
	vector_deinit(&workspace->times);
	vector_deinit(&workspace->has_samples);
	dict_deinit(&workspace->links.all);
	if (workspace->options.sibling)
		return;
	loaded_binaries_destroy(workspace->options.session.binaries);
	pool_destroy(workspace->options.session.pool);
}
