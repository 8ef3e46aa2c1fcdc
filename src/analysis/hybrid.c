#include "analysis/hybrid.h"

#include <ctype.h>

#include "base/interner.h"

#define PRIVILEGE_FLAGS (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL)
#define MODIFIERS "ukhIGHSDWebRXpP"

/* A generic event that is bound to one PMU has that PMU's number in the top half of its config. */
static const char *pmu_in_config(const struct header *header, const struct attr *attr)
{
	if (!attr_is_generic_hardware(attr) || !(attr->config >> 32))
		return NULL;
	vector_each (pmu, &header->pmus) {
		if (pmu->type == attr->config >> 32)
			return pmu->name;
	}
	return NULL;
}

static bool is_named_after(const struct event *event, const char *pmu)
{
	return string_starts(event->name, pmu) && event->name[strlen(pmu)] == '/';
}

const char *hybrid_core_pmu(const struct header *header, u32 event)
{
	const struct event *described = &header->events.all.items[event];

	if (event_is_dummy(described))
		return NULL;
	vector_each (pmu, &header->topology.core_pmus) {
		if (is_named_after(described, pmu->name))
			return pmu->name;
	}
	/* Only a core PMU can count a generic event, so this serves files with no topology too. */
	return pmu_in_config(header, &described->attr);
}

/* An event's name without its PMU, cut where the modifiers begin: "pmu/what:mods/" or
 * "pmu/what/mods". */
struct spelling {
	const char *what, *modifiers;
	int what_length;
};

static struct spelling spelling_of(const char *name)
{
	const char *slash = strchr(name, '/'), *what = slash ? slash + 1 : name;
	const char *end = strchrnul(what, '/'), *colon = memrchr(what, ':', end - what);

	if (colon && colon + 1 + strspn(colon + 1, MODIFIERS) == end)
		end = colon;
	return (struct spelling){ what, end, (int)(end - what) };
}

const char *hybrid_plain_name(struct arena *arena, const char *event_name)
{
	struct spelling spelling = spelling_of(event_name);

	return arena_copy(arena, spelling.what, spelling.what_length);
}

/*
 * What the event counts, in words that are the same for twins. Precision and sampling rate are left
 * out: they change how well the count is measured, and core types differ in what they offer.
 */
static void describe(const struct event *event, struct text *text)
{
	struct spelling spelling = spelling_of(event->name);

	if (attr_is_generic_hardware(&event->attr) && event->attr.config >> 32) {
		text_format(text, "%u:%u", event->attr.type, (u32)event->attr.config);
	} else {
		for (int i = 0; i < spelling.what_length; i++)
			text_char(text, (char)tolower((u8)spelling.what[i]));
		text_char(text, '/');
		for (const char *level = "ukhGH"; *level; level++)
			text_repeat(text, *level, strchr(spelling.modifiers, *level) != NULL);
	}
	text_format(text, "/%" PRIx64, event->attr.flags & PRIVILEGE_FLAGS);
}

/* Gives each distinct text a number, with a zeroed slot in `slots`. */
static u32 *slot_for(struct interner *texts, id_vector *slots, const struct text *text)
{
	u32 id = interner_add(texts, text->items, text->count);

	return id < slots->count ? &slots->items[id] : vector_extend(slots, 1);
}

bool hybrid_find_twins(const struct header *header, u32 *twin)
{
	AUTO_TEXT struct text text = { 0 };
	struct interner on_pmus = { 0 }, kinds = { 0 };
	id_vector repeats = { 0 }, firsts = { 0 };
	bool found = false;

	for (u32 event = 0; event < header->events.all.count; event++) {
		const char *pmu = hybrid_core_pmu(header, event);

		if (!pmu)
			continue;
		text.count = 0;
		describe(&header->events.all.items[event], &text);

		/* If a PMU counts the same thing twice, its second event pairs with another's
		 * second. */
		size_t described = text.count;
		text_add(&text, pmu);
		u32 repeat = (*slot_for(&on_pmus, &repeats, &text))++;
		text.count = described;
		text_format(&text, "#%u", repeat);

		u32 *first = slot_for(&kinds, &firsts, &text); /* counted from 1 */
		found |= *first != 0;
		if (!*first)
			*first = event + 1;
		if (twin)
			twin[event] = *first - 1;
	}
	interner_deinit(&on_pmus);
	interner_deinit(&kinds);
	vector_deinit(&repeats);
	vector_deinit(&firsts);
	return found;
}
