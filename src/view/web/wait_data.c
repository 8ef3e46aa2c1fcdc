/* The longest waits, which all the event sets of a page share. */
#include "view/web/parts.h"

/* Packs the index of a text among those of the waits, and empties the text. */
static void pack_text(struct text *text, struct interner *texts, struct text *packed)
{
	web_pack(packed, interner_add(texts, text_string(text), text->count));
	text->count = 0;
}

/* From the outermost frame. Each is twice its function's id, and 1 more if it is inlined. */
static void pack_frames(const struct profile *profile, const struct wait *wait,
			struct web_functions *functions, struct text *packed)
{
	for (size_t i = wait->frames.count; i-- > 0;) {
		const struct site *site = &profile->sites[wait->frames.items[i]];

		web_pack(packed, 2 * (u64)web_functions_add(functions, profile->session, site) +
					 site_is_inlined(site));
	}
}

static json_t *describe_waits(const struct waits *waits, struct web_functions *functions)
{
	AUTO_TEXT struct text packed = { 0 };
	AUTO_TEXT struct text text = { 0 };
	struct interner texts = { 0 };
	u64 start = UINT64_MAX;

	vector_each (wait, &waits->longest)
		start = MIN(start, wait->start);
	vector_each (wait, &waits->longest) {
		const struct context *context = wait->context;

		web_pack(&packed, wait->start - start);
		web_pack(&packed, wait->length);
		web_pack(&packed, context->wait.is_partial);
		web_pack(&packed, (u32)context->thread.tid);
		profile_format_thread_name(waits->profile, context, &text);
		pack_text(&text, &texts, &packed);
		text_add(&text, run_state_name(context->wait.state));
		pack_text(&text, &texts, &packed);
		profile_format_waker(waits->profile, &context->wait.waker, &text);
		pack_text(&text, &texts, &packed);
		pack_frames(waits->profile, wait, functions, &text);
		pack_text(&text, &texts, &packed);
	}

	json_t *data = json_pack("{so so so so}", "start", web_clock_time(start), "count",
				 json_of_count(waits->count), "longest", web_packed(&packed),
				 "texts", web_strings(&texts));
	interner_deinit(&texts);
	return data;
}

void web_add_waits(struct workspace *workspace, struct web_functions *functions, json_t *page)
{
	struct waits waits;

	if (!workspace->profile.log_step)
		return;
	workspace_waits(workspace, &(struct wait_options){ MOST_WEB_WAITS }, &waits);
	if (waits.longest.count)
		json_put(page, "waits", describe_waits(&waits, functions));
	waits_deinit(&waits);
}
