#include "session/session.h"

#include "perfdata/tracing.h"
#include "session/locator.h"
#include "session/sample_access.h"
#include "session/site.h"

/* Names the kernel addresses that tracepoints print. */
static const char *find_kernel_function(void *data, u64 *address)
{
	const struct session *session = data;
	u32 space = history_value(&session->machine.kernel_space, UINT32_MAX, EMPTY_SPACE);
	struct site site =
		site_of(session, location_in(&session->machine, space, MODE_KERNEL, *address),
			DETAIL_SYMBOL);

	*address -= site.symbol_offset;
	return site.symbol ? symbol_name(site.symbol) : NULL;
}

static void describe_recording(struct search *search, const struct header *header, const char *path)
{
	search->first_sample_time = header->first_sample_time;
	search->last_sample_time = header->last_sample_time;
	search->last_sample_date = header_last_sample_date(header);
	if (header->is_pipe)
		return;
	search->recording = string_equals(path, "-") || search->archive ? NULL : path;
	search->written = header->written;
}

static struct error *open_reader(struct session *session)
{
	const struct session_options *options = &session->options;
	const struct tarball **archive = &session->search.archive;

	if (!options->is_live)
		TRY(loaded_binaries_archive(options->binaries, options->path, options->force,
					    archive));
	return *archive ? reader_open_archived(&session->reader, *archive, options->notices)
			: reader_open(&session->reader, options->path, options->force,
				      options->notices);
}

struct error *session_open(struct session *session, const struct session_options *options)
{
	*session = (struct session){
		*options,
		.search = options->search,
		.pool = options->pool,
		.notices = options->notices,
		.progress = options->progress,
	};
	session->search.pool = options->pool;
	session->search.servers = options->binaries->servers;
	session->search.maps = options->binaries->maps;
	machine_init(&session->machine, options->forgets_exited);
	TRY(open_reader(session));

	const struct header *header = session_header(session);
	session->search.kernel_release = header->os_release;
	session->search.hostname = header->hostname;
	if (!options->is_live)
		describe_recording(&session->search, header, options->path);
	tracing_set_function_finder(header->tracing, find_kernel_function, session);
	session_catch_up(session);
	return NULL;
}

void session_close(struct session *session)
{
	pool_finish(session->pool, &session->kernel_loading);
	early_dwarf_finish(&session->early_dwarf, session->pool);
	deferred_chains_deinit(&session->deferred);
	vector_deinit(&session->images);
	vector_deinit(&session->census.events);
	dict_deinit(&session->census.thread_totals);
	machine_deinit(&session->machine);
	reader_close(&session->reader);
}

static void load_image(void *image, size_t item, unsigned worker)
{
	image_load(image);
}

/*
 * Starts loading the kernel's symbols early, because reading kallsyms takes longer than counting
 * most recordings.
 */
static void meet_kernel(struct session *session, u32 kernel)
{
	session->knows_kernel = true;
	session->search.kernel_id = session_object(session, kernel)->build_id;
	if (session->detail == DETAIL_NONE || pool_workers(session->pool) == 1 ||
	    !events_include_kernel(session_events(session)))
		return;

	struct image *image = session_image(session, kernel);
	if (!session->may_skip_kernel || image_may_have_kernel_code(image))
		pool_start(session->pool, &session->kernel_loading, 1, load_image, image);
}

void session_catch_up(struct session *session)
{
	struct objects *objects = &session->machine.objects;

	header_name_events(&session->reader.header);
	objects_take_builds(objects, session_header(session));
	session->machine.finds_heaps =
		addresses_come_from(session_header(session), ADDRESSES_DERIVED);
	vector_extend(&session->census.events,
		      session_events(session)->all.count - session->census.events.count);
	vector_extend(&session->images, objects->all.count - session->images.count);
	if (objects->kernel != NO_ID && !session->knows_kernel)
		meet_kernel(session, objects->kernel);
}

struct image *session_image(const struct session *session, u32 object)
{
	struct image *image = session->images.items[object];

	if (!image) {
		image = image_cache_image(session->options.binaries->images, &session->search,
					  session_object(session, object));
		session->images.items[object] = image;
	}
	return image;
}
