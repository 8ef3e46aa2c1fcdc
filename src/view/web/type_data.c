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

struct type_writer {
	struct web_models *models;
	const struct hot_types *types;
	json_t *touches; /* of all types */

	/* Of the type at hand. */
	struct layout layout;
	struct layout_sharing sharing;
	id_vector member_of; /* by row of the layout: its index among the members, or NO_ID */
	DICT(struct known_access) accesses;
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
		web_append(writer->data, "members", member);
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
		if (row->touchers.start < row->touchers.end)
			web_append(data, "at", web_index(writer->member_of.items[found]));
	}
	layout_deinit(&layout);
	return data;
}

static u32 intern_access(struct type_writer *writer, u32 location)
{
	const struct access *access = typing_access(writer->types->typing, location);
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
		web_append(writer->data, "accesses", describe_access(writer, location));
	return id;
}

/* An imprecise sample lies after the instruction that made the access. */
static void add_touch(struct type_writer *writer, u32 location)
{
	struct web_models *models = writer->models;
	const struct session *session = models->profile->session;
	const struct access *access = typing_access(writer->types->typing, location);
	struct site site = models->profile->sites[location];
	u64 offset = access->address - site.symbol->start;
	AUTO_TEXT struct text line_text = { 0 };

	site.location.offset += offset - site.symbol_offset;

	struct site toucher = site_of(session, site.location, DETAIL_SYMBOL);
	struct source_line line = site_line(session, &toucher);
	if (line.path) {
		text_printable(&line_text, path_base(line.path));
		text_format(&line_text, ":%d", line.number);
	}
	json_array_append_new(
		writer->touches,
		json_pack("{so so so so* so so sb sb}", "type", web_index(models->types.count - 1),
			  "access", web_index(intern_access(writer, location)), "function",
			  web_index(web_functions_add(models->functions, session, &toucher)),
			  "listing", web_index(web_listing_of(models, toucher.symbol)), "at",
			  json_of_count(toucher.symbol_offset), "line", web_text(&line_text),
			  "reads", access->is_read, "writes", access->is_written));
	models->touch_of[location] = json_array_size(writer->touches);
}

static int compare_locations(const void *left, const void *right, void *profile)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct site *sites = ((const struct profile *)profile)->sites;
	int order = location_compare(&sites[a].location, &sites[b].location);

	return order ? order : COMPARE(a, b);
}

static void add_type(struct type_writer writer, const struct hot_type *hot, json_t *event_set)
{
	id_vector locations = { 0 };

	dict_intern(&writer.models->types, { hot->type->layout, hot->object->long_name });
	writer.data = json_pack("{so so* so s[] s[]}", "name", web_string(hot->type->name),
				"shortName", web_short_name(hot->type->name), "object",
				web_string(hot->object->long_name), "members", "accesses");
	layout_init(&writer.layout, writer.types, hot);
	layout_sharing_init(
		&writer.sharing, &writer.layout,
		workspace_thread_costs(writer.models->workspace, writer.models->event_set));
	add_members(&writer, writer.layout.rows.count > MOST_WEB_MEMBERS);
	if (writer.layout.rows.count > MOST_WEB_MEMBERS)
		web_add_limit(event_set, "types", "%s shows only the members that have samples.",
			      hot->type->name);
	vector_each (location, &hot->locations)
		vector_push(&locations, *location);
	vector_sort(&locations, compare_locations, writer.models->profile);
	vector_each (location, &locations)
		add_touch(&writer, *location);
	web_append(json_object_get(event_set, "types"), "all", writer.data);
	vector_deinit(&locations);
	layout_sharing_deinit(&writer.sharing);
	layout_deinit(&writer.layout);
	vector_deinit(&writer.member_of);
	dict_deinit(&writer.accesses);
}

static void add_hot_types(struct web_models *models, json_t *event_set)
{
	const struct hot_types *types = workspace_hot_types(models->workspace, models->event_set);
	const struct type_writer writer = {
		models, types, json_object_get(json_object_get(event_set, "types"), "touches")
	};

	vector_each (hot, &types->all) {
		if (models->types.count == MOST_WEB_TYPES ||
		    !costs_reach(types->costs, hot->costs, models->query->options.percent_limit))
			break;
		add_type(writer, hot, event_set);
	}
	if (models->types.count < types->all.count)
		web_add_limit(event_set, "types",
			      "Only the %zu hottest of %zu types are here; `perch annotate "
			      "--data-type` shows any.",
			      models->types.count, types->all.count);
}

static void add_coverage(const struct web_models *models, json_t *event_set)
{
	struct type_coverage coverage =
		workspace_type_coverage(models->workspace, models->event_set);
	AUTO_TEXT struct text text = { 0 };

	json_put(json_object_get(event_set, "types"), "lacksDebugInfo",
		 json_boolean(coverage.by_outcome[ACCESS_NO_DEBUG_INFO] > coverage.samples / 2));
	type_coverage_print(&coverage, &text);
	text_string(&text);
	for (char *rest = text.items, *line; (line = string_next_line(&rest));)
		web_add_limit(event_set, "coverage", "%s", line + strspn(line, "# "));
}

void web_add_types(struct web_models *models, json_t *event_set)
{
	json_put(event_set, "types",
		 json_pack("{so s[] s[]}", "lineSize",
			   json_of_count(typing_line_size(&models->workspace->typing)), "all",
			   "touches"));
	if (models->query->options.selection.branches == BRANCHES_AS_SAMPLES)
		return;
	add_coverage(models, event_set);
	add_hot_types(models, event_set);
}
