/*
 * The layouts of the hottest types, and which members each sampled instruction touches. The page
 * adds up their costs.
 */
#include "analysis/data/layout_sharing.h"
#include "base/file.h"
#include "view/format/sharing_names.h"
#include "view/format/short_name.h"
#include "view/text/annotate/types.h"
#include "view/web/parts.h"

enum {
	MOST_NAMED_THREADS = 8
};

struct known_access {
	struct {
		u64 offset, size_and_path;
	} key;
};

struct type_job {
	const struct web_models *models;
	const struct hot_types *types;
	const struct thread_costs *thread_costs;
	json_t *all;	     /* each worker adds only to the object of its type */
	bool *lacks_members; /* by type */
};

struct type_writer {
	const struct web_models *models;
	struct layout layout;
	struct layout_sharing sharing;
	id_vector member_of; /* by row of the layout: its index among the members, or NO_ID */
	DICT(struct known_access) accesses;
	struct text touches;   /* packed */
	struct interner lines; /* of the touches */
	json_t *data;
};

static json_t *describe_member(const struct layout_row *row)
{
	AUTO_TEXT struct text type = { 0 };
	AUTO_TEXT struct text name = { 0 };

	if (row->kind != LAYOUT_HOLE)
		type_format_with_lengths(row->type, &type);
	name_shorten(&type, 0);
	layout_print_member_name(row, &name);
	return json_pack("{ss si so so so so}", "kind",
			 row->kind == LAYOUT_HOLE      ? "hole"
			 : row->kind == LAYOUT_OPENING ? "outer"
						       : "member",
			 "depth", (int)row->depth, "offset", json_of_count(row->offset), "size",
			 json_of_count(row->size), "type", web_text(&type), "name",
			 web_text(&name));
}

static void describe_sharing(const struct layout_sharing *sharing, u32 row, json_t *member)
{
	AUTO_TEXT struct text threads = { 0 };
	AUTO_TEXT struct text conflicts = { 0 };

	if (member_has_threads_to_show(sharing, row)) {
		member_format_threads(sharing, row, MOST_NAMED_THREADS, &threads);
		json_put(member, "threads", web_text(&threads));
	}
	if (sharing->rows[row].kinds) {
		member_format_conflicts(sharing, row, &conflicts);
		json_put(member, "sharing", web_text(&conflicts));
	}
}

static bool has_samples(const struct layout *layout, const struct layout_row *row)
{
	struct cost cost = { 0 };

	if (row->costs)
		costs_add_members(layout->types->costs, &cost, row->costs);
	return cost.samples;
}

/* An access names its member by a path, which has the member's index at each depth. */
static void add_members(struct type_writer *writer, bool only_with_samples)
{
	id_vector next_steps = { 0 }; /* by depth */
	u32 count = 0;

	vector_each (row, &writer->layout.rows) {
		bool is_member = row->kind == LAYOUT_MEMBER || row->kind == LAYOUT_OPENING;
		bool is_shown = (is_member || row->kind == LAYOUT_HOLE) &&
				(!only_with_samples || has_samples(&writer->layout, row));
		u32 step = NO_ID;

		if (is_member) {
			assert(!row->depth || next_steps.items); /* the type itself came first */
			step = row->depth ? next_steps.items[row->depth - 1]++ : NO_ID;
			next_steps.count = row->depth;
			vector_push(&next_steps, 0);
		}
		vector_push(&writer->member_of, is_shown ? count++ : NO_ID);
		if (!is_shown)
			continue;

		json_t *member = describe_member(row);
		json_put(member, "step", json_integer(step == NO_ID ? -1 : (json_int_t)step));
		describe_sharing(&writer->sharing, row - writer->layout.rows.items, member);
		web_append(writer->data, "members", web_seal(member));
	}
	vector_deinit(&next_steps);
}

/* Each layout makes members of its own for the variables of a scalar. */
static bool rows_are_alike(const struct layout *layout, const struct layout_row *a,
			   const struct layout_row *b)
{
	if (layout->has_variables && a->member && b->member && a->depth == 1 && b->depth == 1)
		return string_equals(a->member->name, b->member->name);
	return a->member == b->member && a->offset == b->offset;
}

/*
 * Finds the members that an access reaches, from the layout of that access alone. Those with
 * samples there are a subsequence of the rows of the whole layout.
 */
static json_t *describe_access(const struct type_writer *writer, u32 location)
{
	const struct layout *whole = &writer->layout;
	json_t *data = json_pack("{s[] s[]}", "within", "at");
	struct layout layout;
	size_t found = 0;

	layout_init_for_access(&layout, whole, location);
	vector_each (row, &layout.rows) {
		if (!has_samples(&layout, row))
			continue;
		while (!rows_are_alike(whole, &whole->rows.items[found], row) ||
		       !has_samples(whole, &whole->rows.items[found])) {
			found++;
			assert(found < whole->rows.count);
		}
		web_append(data, "within", web_index(writer->member_of.items[found]));
		if (row->is_touched)
			web_append(data, "at", web_index(writer->member_of.items[found]));
	}
	layout_deinit(&layout);
	return data;
}

static u32 intern_access(struct type_writer *writer, u32 location)
{
	const struct access *access = typing_access(writer->layout.types->typing, location);
	size_t known = writer->accesses.count;
	u64 hash = hash_mix(access->size, access->path.depth);
	AUTO_TEXT struct text variable = { 0 };

	if (writer->layout.has_variables && access_format_variable(access, &variable))
		hash = hash_string(hash, text_string(&variable));
	if (access->path.is_choice)
		hash = hash_mix(hash_mix(hash, access->path.choices[0]), access->path.choices[1]);
	for (size_t i = 0; i < access->path.depth; i++)
		hash = hash_mix(hash, access->path.steps[i]);

	u32 id = dict_intern(&writer->accesses, { access->offset, hash });
	if (id == known)
		web_append(writer->data, "accesses", web_seal(describe_access(writer, location)));
	return id;
}

/* page/code_sums.js unpacks these. */
static void add_touch(struct type_writer *writer, u32 location)
{
	const struct web_models *models = writer->models;
	const struct typing *typing = writer->layout.types->typing;
	const struct access *access = typing_access(typing, location);
	struct site toucher = typing_access_site(typing, location);
	struct source_line line = site_line(models->profile->session, &toucher);
	AUTO_TEXT struct text text = { 0 };

	if (line.path) {
		text_printable(&text, path_base(line.path));
		text_char(&text, ':');
		text_signed(&text, line.number, 0);
	}
	text_string(&text);
	web_pack(&writer->touches, intern_access(writer, location));
	web_pack(&writer->touches,
		 web_functions_find(models->functions, toucher.symbol, toucher.object));
	web_pack_index(&writer->touches, web_listing_of(models, toucher.symbol));
	web_pack(&writer->touches, toucher.symbol_offset);
	web_pack(&writer->touches, interner_add(&writer->lines, text.items, text.count));
	web_pack(&writer->touches, access->is_read);
	web_pack(&writer->touches, access->is_written);
}

static void describe_type(void *data, size_t item, unsigned worker)
{
	const struct type_job *job = data;
	const struct listed_type *listed = &job->models->types.items[item];
	const struct hot_type *hot = listed->hot;
	struct type_writer writer = { job->models, .data = json_array_get(job->all, item) };

	layout_init_without_touchers(&writer.layout, job->types, hot);
	layout_sharing_init(&writer.sharing, &writer.layout, job->thread_costs);
	job->lacks_members[item] = writer.layout.rows.count > MOST_WEB_MEMBERS;
	add_members(&writer, job->lacks_members[item]);
	vector_each (location, &listed->locations)
		add_touch(&writer, *location);
	json_put(writer.data, "touches", web_packed(&writer.touches));
	json_put(writer.data, "lines", web_strings(&writer.lines));
	layout_sharing_deinit(&writer.sharing);
	layout_deinit(&writer.layout);
	vector_deinit(&writer.member_of);
	dict_deinit(&writer.accesses);
	text_deinit(&writer.touches);
	interner_deinit(&writer.lines);
}

void web_add_types(const struct web_models *models, json_t *event_set)
{
	if (!models->types.count)
		return;

	AUTO_FREE bool *lacks_members = NEW_ARRAY(bool, models->types.count);
	struct type_job job = { models, workspace_hot_types(models->workspace, models->event_set),
				workspace_thread_costs(models->workspace, models->event_set),
				json_object_get(json_object_get(event_set, "types"), "all"),
				lacks_members };

	pool_run(models->profile->session->pool, models->types.count, describe_type, &job);
	for (size_t i = 0; i < models->types.count; i++) {
		if (lacks_members[i])
			web_add_limit(event_set, "types",
				      "%s shows only the members that have samples.",
				      models->types.items[i].hot->type->name);
	}
}
