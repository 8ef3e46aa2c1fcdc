/* The frames of a page. Locations that the page need not tell apart become one frame. */
#include "view/web/frames.h"

void web_models_init(struct web_models *models)
{
	u32 locations = profile_location_count(models->profile);

	models->frame_of = NEW_ARRAY(u32, locations);
	models->touch_of = NEW_ARRAY(u32, locations);
	for (size_t i = 0; models->workspace && i < models->query->keys.count; i++)
		vector_push(&models->keys, { .dimension.field = query_key(models->query, i) });

	/* The value 0 of the key `parent` is that of a stack without one. */
	vector_each (key, &models->keys) {
		const struct key *kind = key->dimension.field->key;

		if (web_key_is_of_frame(kind) && !kind->of_code)
			web_key_value(models, key, (struct subject){ 0 });
	}

	struct web_frame *cut =
		(void *)vector_extend(&models->scratch, 2 * web_frame_size(models) / sizeof(u32));
	*cut = (struct web_frame){ CUT_FUNCTION, MARK_NO_ROW, NO_ID,
				   NO_ID,	 NO_ID,	      .call_line = NO_ID };
	interner_append(&models->frames, cut, web_frame_size(models));
}

void web_models_deinit(struct web_models *models)
{
	sample_tree_deinit(&models->tree);
	vector_each (key, &models->keys) {
		dimension_deinit(&key->dimension);
		interner_deinit(&key->texts);
	}
	vector_deinit(&models->keys);
	vector_each (listed, &models->listings)
		dict_deinit(&listed->call_lines);
	dict_deinit(&models->listings);
	vector_each (listed, &models->types)
		vector_deinit(&listed->locations);
	dict_deinit(&models->types);
	interner_deinit(&models->frames);
	free(models->touch_of);
	vector_deinit(&models->scratch);
	free(models->frame_of);
}

u32 web_key_value(const struct web_models *models, struct web_key *key, struct subject subject)
{
	u32 value;

	subject.profile = subject.profile ? subject.profile : models->profile;
	subject.typing = subject.typing ? subject.typing : models->source.typing;
	subject.style = &models->query->options.style;
	subject.blocks = models->source.blocks;
	dimension_identify(&key->dimension, &subject, 1, &value);
	return value;
}

/* The frames at one address have consecutive ids, and the real function is last. */
struct site web_call_site(const struct profile *profile, u32 location)
{
	const struct site *real = &profile->sites[location];
	struct site call = *real;

	while (site_is_inlined(real))
		real++;
	call.symbol = real->symbol;
	return call;
}

/*
 * The keys of types find an access by the site's index in the profile. A call touches no data, so
 * they are asked about a profile with only that site, whose access says so.
 */
static u32 value_at_call(const struct web_models *models, struct web_key *key, struct site site)
{
	struct access access = { ACCESS_IN_CALLEE };
	struct profile profile = { .session = models->profile->session, .sites = &site };
	struct typing typing = { &profile, models->source.typing->options,
				 .accesses = { &(struct found_access){ &access }, 1 } };

	return web_key_value(models, key,
			     (struct subject){ &profile, .site = &site, .typing = &typing });
}

static void find_values(const struct web_models *models, const struct site *site, bool is_call,
			struct web_frame *frame)
{
	vector_each (key, &models->keys) {
		const struct key *kind = key->dimension.field->key;
		u32 *value = &frame->values[key - models->keys.items];

		*value = 0;
		if (kind->needs == NEEDS_TYPES && is_call)
			*value = value_at_call(models, key, *site);
		else if (kind->of_code)
			*value = web_key_value(models, key, (struct subject){ .site = site });
		else if (web_key_is_of_frame(kind) && frame->marks & MARK_PARENT && site->symbol)
			*value = web_key_value(models, key, (struct subject){ .parent = site });
	}
}

/* Of the frames at one address, all but the innermost stand at a call of inlined code. */
static u32 intern_call_line(struct web_models *models, u32 listing, const struct site *site)
{
	if (listing == NO_ID || site->location.level <= 1)
		return NO_ID;

	struct listed_function *listed = &models->listings.items[listing];
	struct source_line line = site_line(models->profile->session, site);
	if (!line.path || line.number < 1)
		return NO_ID;

	u32 id = dict_intern(&listed->call_lines, { line.path, line.number });
	listed->call_lines.items[id].line = line;
	return id;
}

/* Describes the location as `site` has it, apart from the call and the access there. */
static void describe(struct web_models *models, u32 location, const struct site *site, bool is_call,
		     struct web_frame *frame)
{
	u32 listing = web_listing_of(models, web_call_site(models->profile, location).symbol);

	*frame = (struct web_frame){
		web_functions_add(models->functions, models->profile->session, site),
		sample_tree_marks(&models->tree, location, site),
		.call = NO_ID,
		.listing = listing,
		.touch = NO_ID,
		.offset = !site->symbol	     ? site->location.offset
			  : listing != NO_ID ? site_instruction_offset(site)
					     : 0,
		.call_line = intern_call_line(models, listing, site),
	};
	find_values(models, site, is_call, frame);
}

u32 web_frame_of(struct web_models *models, u32 location)
{
	const struct profile *profile = models->profile;
	size_t size = web_frame_size(models);

	if (models->frame_of[location] != CUT_FRAME)
		return models->frame_of[location];

	const struct site call_site = web_call_site(profile, location);
	struct web_frame *call = (void *)models->scratch.items;
	struct web_frame *frame = (void *)(models->scratch.items + size / sizeof(u32));

	describe(models, location, &call_site, true, call);
	if (site_is_inlined(&profile->sites[location]) || models->query->uses_types)
		describe(models, location, &profile->sites[location],
			 profile_is_call(profile, location), frame);
	else
		memcpy(frame, call, size);

	u32 id = interner_add(&models->frames, call, size);

	/* As in the selection, an inlined frame also passes filters under its host's name. */
	if (!(call->marks & MARK_FILTERED))
		frame->marks &= ~MARK_FILTERED;
	frame->touch = models->touch_of[location] - 1;
	if (memcmp(frame, call, size) != 0) {
		frame->call = id;
		id = interner_add(&models->frames, frame, size);
	}
	return models->frame_of[location] = id;
}

json_t *web_pack_frames(const struct web_models *models)
{
	AUTO_TEXT struct text packed = { 0 };

	for (u32 id = 0; id < interner_count(&models->frames); id++) {
		const struct web_frame *frame = interner_value(&models->frames, id);

		web_pack(&packed, frame->function);
		web_pack(&packed, frame->marks);
		web_pack_index(&packed, frame->call);
		web_pack_index(&packed, frame->listing);
		web_pack_index(&packed, frame->touch);
		web_pack(&packed, frame->offset);
		web_pack_index(&packed, frame->call_line);
		for (size_t key = 0; key < models->keys.count; key++)
			web_pack(&packed, frame->values[key]);
	}
	return web_packed(&packed);
}
