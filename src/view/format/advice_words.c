#include "view/format/advice_words.h"

#include "view/format/source_text.h"

enum {
	MOST_LISTED = 8
};

#define MUCH_WORSE_UNALIGNED 1.25

static const struct {
	const char *name, *sentence;
} verdicts[VERDICTS] = {
	[VERDICT_REORDER] = { "reorder" },
	[VERDICT_GOOD] = { "good", "Nothing to gain: no order that keeps its constraints is "
				   "clearly better." },
	[VERDICT_SHARED] = { "false_sharing", "No proposal: it has false sharing, but no layout "
					      "that keeps its constraints cures that." },
	[VERDICT_MINOR] = { "minor", "Little to gain: another order would help too few of the "
				     "samples. Give its name to see it." },
	[VERDICT_IN_CACHE] = { "in_cache",
			       "Little to gain: it is a single variable that is small enough to "
			       "stay in the cache. Give its name to see another order." },
	[VERDICT_FEW_SAMPLES] = { "few_samples", "No advice: it has too few samples to tell how it "
						 "is used. Record for longer." },
	[VERDICT_OF_SYSTEM] = { "system",
				"No advice: it comes from a system header or the standard library. "
				"Give its name if you can change it all the same." },
	[VERDICT_UNION] = { "union", "Nothing to gain: the members of a union have no order." },
	[VERDICT_POSITIONAL] = { "tuple",
				 "No advice: the members of a tuple are known by their order." },
	[VERDICT_IRREGULAR] = { "irregular",
				"No advice: its offsets do not follow from the order of its "
				"members, as with "
				"unnamed bit-fields, virtual bases and Rust's enums." },
	[VERDICT_LANGUAGE] = { "language", "No advice: it is not written in C, C++, Rust or Go." },
	[VERDICT_TOO_LARGE] = { "too_large", "No advice: it has more than 1,000 members." },
};

static_assert(MOST_ADVISED_MEMBERS == 1000, "a sentence states the limit");

const char *verdict_name(enum verdict verdict)
{
	return verdicts[verdict].name;
}

void advice_format_verdict(const struct advice_list *list, const struct advice *advice,
			   struct text *text)
{
	const char *const gains[] = {
		"its hot code touches fewer cache lines", "it is smaller",
		advice->keeps_sharing ? "it has less false sharing, though some remains"
				      : "its threads no longer write to each other's cache lines"
	};
	unsigned left = advice->gains;

	if (advice->verdict != VERDICT_REORDER) {
		text_add(text, verdicts[advice->verdict].sentence);
		return;
	}
	text_add(text, advice->gains & GAIN_SHARING ? "In another layout, " : "In another order, ");
	array_each (gain, gains) {
		if (!(left & BIT(gain - gains)))
			continue;
		left &= ~BIT(gain - gains);
		text_format(text, "%s%s", *gain, !left ? ". " : left & (left - 1) ? ", " : " and ");
	}
	text_format(text, "At stake are %.1f%% of the samples.",
		    advice_list_percent(list, advice_period_at_stake(advice)));
}

bool use_is_shown(const struct advice *advice, const struct joint_use *use)
{
	return use->period && percent_of(use->period, advice->cost.period) >= 1 &&
	       touch_is_usual(&use->touches.items[0]);
}

void use_format_line(const struct joint_use *use, struct text *text)
{
	if (!use->line.path)
		return;
	text_printable(text, path_base(use->line.path));
	text_format(text, ":%d", use->line.number);
}

/* Appends "a, b and c". */
static void format_members(const struct advice *advice, const id_vector *members, struct text *text)
{
	size_t listed = members->count <= MOST_LISTED ? members->count : MOST_LISTED - 1;

	for (size_t i = 0; i < listed; i++) {
		text_add(text, !i ? "" : i + 1 == members->count ? " and " : ", ");
		source_print_name(&advice->declaration.whole->members[members->items[i]], text);
	}
	if (listed < members->count)
		text_format(text, " and %zu more", members->count - listed);
}

static bool proposes(const struct advice *advice)
{
	return advice->verdict == VERDICT_REORDER;
}

static bool reorders(const struct advice *advice)
{
	u32 next = 0;

	vector_each (member, &advice->proposed.members) {
		if (member->id != NO_ID && member->id != next++)
			return true;
	}
	return proposes(advice) && advice->declaration.language == LANGUAGE_RUST;
}

static bool is_in(const struct advice *advice, enum source_language language)
{
	return advice->declaration.language == language;
}

static void format_conflicts(const struct advice *advice, bool are_shared, const char *before,
			     const char *after, struct text *text)
{
	u32 count = advice->declaration.whole->member_count;
	AUTO_FREE bool *is_involved = NEW_ARRAY(bool, count + 1);
	id_vector members = { 0 };

	vector_each (conflict, &advice->usage.conflicts) {
		bool is_shared =
			conflict->is_proven &&
			arrangement_closeness(&advice->present, &advice->usage, conflict) > 0;

		array_each (member, conflict->members)
			is_involved[*member] |= is_shared == are_shared;
	}
	for (u32 i = 0; i < count; i++) {
		if (is_involved[i])
			vector_push(&members, i);
	}
	if (members.count) {
		text_add(text, before);
		format_members(advice, &members, text);
		text_add(text, after);
	}
	vector_deinit(&members);
}

static void format_false_sharing(const struct advice *advice, struct text *text)
{
	format_conflicts(advice, true, "False sharing: different threads use ",
			 " in one cache line of the same object, and at least one writes.", text);
}

static void format_neighbours(const struct advice *advice, struct text *text)
{
	if (advice->usage.meets_neighbours)
		text_add(text,
			 "False sharing: different threads use neighbouring objects in one "
			 "cache line, and at least one writes. If there are many objects, giving "
			 "each thread a range of its own cures that without more memory.");
}

static void format_split(const struct advice *advice, struct text *text)
{
	if (!advice->usage.split.count)
		return;
	text_add(text,
		 "False sharing that no order cures: different threads use neighbouring parts of ");
	format_members(advice, &advice->usage.split, text);
	text_add(text, ". Give each part a cache line of its own.");
}

static void format_threads(const struct advice *advice, struct text *text)
{
	if (!(advice->gains & GAIN_SHARING))
		format_conflicts(
			advice, false, "Several threads use ",
			", and write some of them. Those that are apart stay apart, in case the "
			"threads share objects.",
			text);
}

/* The lines of unaligned objects as a multiple of those of aligned ones, as a mean over the uses.
 */
static double cost_of_misalignment(const struct advice *advice)
{
	double sum = 0, period = 0;

	vector_each (use, &advice->usage.uses) {
		struct line_count lines = arrangement_lines(&advice->proposed, &advice->usage, use);

		sum += lines.aligned ? use->period * lines.anywhere / lines.aligned : 0;
		period += lines.aligned ? use->period : 0;
	}
	return period ? sum / period : 1;
}

static void format_alignment(const struct advice *advice, struct text *text)
{
	u32 line_size = advice->usage.line_size;

	if (advice->proposed.alignment > advice->present.alignment) {
		text_format(text, "The struct becomes aligned to %" PRIu64 " bytes.",
			    advice->proposed.alignment);
		if (!is_in(advice, LANGUAGE_RUST) && !object_is_in_kernel(advice->object))
			text_format(text,
				    " malloc() gives only 16, so allocate it, and any struct that "
				    "holds it, with %s.",
				    is_in(advice, LANGUAGE_C) ? "aligned_alloc()"
							      : "the new of C++17");
		return;
	}
	if (advice->present.alignment >= line_size || !advice->usage.uses.count)
		return;
	text_format(text,
		    "Where its objects start in a cache line is unknown, as the type is aligned to "
		    "only %" PRIu64 " byte%s.",
		    advice->present.alignment, advice->present.alignment == 1 ? "" : "s");
	if (cost_of_misalignment(advice) >= MUCH_WORSE_UNALIGNED)
		text_format(text,
			    " Unless they are aligned to %u, its hot code touches %.0f%% more "
			    "lines on average.",
			    line_size, 100 * (cost_of_misalignment(advice) - 1));
}

static void format_size_class(const struct advice *advice, struct text *text)
{
	u64 before = advice_allocated_size(advice, advice->present.size);
	u64 after = advice_allocated_size(advice, advice->proposed.size);
	bool is_kernel = object_is_in_kernel(advice->object);

	if (before != after && !advice->is_one_variable &&
	    advice->proposed.alignment <= MALLOC_ALIGNMENT)
		text_format(text,
			    "It moves to a %s size class: %s takes %" PRIu64
			    " bytes for one, instead of %" PRIu64 ".",
			    after < before ? "smaller" : "larger",
			    is_kernel ? "kmalloc()" : "glibc's malloc()", after, before);
}

static void format_anchored(const struct advice *advice, enum anchor anchor, const char *reason,
			    struct text *text)
{
	id_vector members = { 0 };

	for (u32 i = 0; advice->anchors && i < advice->declaration.whole->member_count; i++) {
		if (advice->anchors[i] == anchor)
			vector_push(&members, i);
	}
	if (members.count) {
		text_add(text, text->count ? " Kept in place: " : "Kept in place: ");
		format_members(advice, &members, text);
		text_format(text, ", %s.", reason);
	}
	vector_deinit(&members);
}

static void format_anchors(const struct advice *advice, struct text *text)
{
	const char *other = advice->declaration.common_with;
	AUTO_FREE char *common = string_format(
		"since %s%s starts in the same way, and code may cast between the two",
		other ? "struct " : "another struct", other ?: "");

	format_anchored(advice, ANCHOR_AFTER_BASE,
			"since another member might move into the padding of the base", text);
	format_anchored(advice, ANCHOR_COMMON_START, common, text);
	format_anchored(advice, ANCHOR_CAST, "since code may cast the struct to its first member",
			text);
	format_anchored(advice, ANCHOR_UNION,
			"since the struct is in a union, whose other members may read it", text);
	format_anchored(advice, ANCHOR_DIVIDER,
			"since a marker or an aligned member divides the struct on purpose", text);
	format_anchored(advice, ANCHOR_OPEN_END,
			"since its data may run past the end of the struct", text);
}

static void format_first_member(const struct advice *advice, struct text *text)
{
	if (!proposes(advice) || !is_in(advice, LANGUAGE_C) ||
	    advice->proposed.members.items[0].id == 0)
		return;
	source_print_name(&advice->declaration.whole->members[0], text);
	text_add(text, " is no longer first. Nothing shows that code casts the struct to it, but "
		       "check that.");
}

static void format_cold(const struct advice *advice, struct text *text)
{
	u64 size = 0;

	if (!advice->cold.count)
		return;
	vector_each (member, &advice->cold)
		size += advice->declaration.whole->members[*member].type->size;
	text_add(text, "Cold bulk: hardly any sampled code touches ");
	format_members(advice, &advice->cold, text);
	text_format(
		text,
		", %" PRIu64 " of the %" PRIu64
		" bytes. If there are many objects, that is a candidate to move behind a pointer.",
		size, advice->proposed.size);
}

static void format_one_variable(const struct advice *advice, struct text *text)
{
	if (proposes(advice) && advice->is_one_variable && !(advice->gains & GAIN_SHARING))
		text_add(text, "The samples are in a single variable. It may well stay in the "
			       "cache, and then its order matters little.");
}

static void format_system(const struct advice *advice, struct text *text)
{
	if (advice->declaration.is_of_system && advice->verdict != VERDICT_OF_SYSTEM)
		text_add(text, "It comes from a system header or the standard library. All code "
			       "that uses it, in libraries too, "
			       "would have to be built again.");
}

static void format_binaries(const struct advice *advice, struct text *text)
{
	if (proposes(advice) && advice->object_count > 1)
		text_format(text,
			    "Its samples are in %u binaries. If they pass it to each other, its "
			    "layout is a part of their ABI, and a change breaks every binary that "
			    "is not built again.",
			    advice->object_count);
}

static void format_generic(const struct advice *advice, struct text *text)
{
	if (proposes(advice) && source_is_instance(&advice->declaration))
		text_add(text, "It is one instance of a generic type, and is shown with the "
			       "arguments filled in. Move the members in the generic definition, "
			       "which changes the other instances too.");
}

static void format_padding(const struct advice *advice, struct text *text)
{
	vector_each (member, &advice->proposed.members) {
		if (member->id == NO_ID && is_in(advice, LANGUAGE_RUST) && !text->count)
			text_format(text,
				    "Code that makes the struct must give each new gap a value, "
				    "such as [0; %u].",
				    advice->usage.line_size);
	}
}

static void format_packed(const struct advice *advice, struct text *text)
{
	if (proposes(advice) && advice->declaration.whole->packing)
		text_add(text, "It is packed. If that is because a file format or a protocol fixes "
			       "its layout, leave it alone.");
}

static void format_construction(const struct advice *advice, struct text *text)
{
	id_vector members = { 0 };

	arrangement_list_overtakers(&advice->proposed, &advice->declaration, true, &members);
	if (members.count) {
		text_add(text, "Now constructed earlier, and destroyed later, than other members "
			       "of class types: ");
		format_members(advice, &members, text);
		text_char(text, '.');
	}
	vector_deinit(&members);
}

static void format_atomic(const struct advice *advice, struct text *text)
{
	if (proposes(advice) && advice->declaration.omits_atomic)
		text_add(text, "Debug info before DWARF 5 does not record _Atomic, so keep that "
			       "where a member has it.");
}

static void format_initialisation(const struct advice *advice, struct text *text)
{
	id_vector members = { 0 };

	arrangement_list_overtakers(&advice->proposed, &advice->declaration, false, &members);
	text_add(text, "Only the data members are shown, without their initialisers. They are "
		       "initialised in their order, so check that ");
	text_add(text, members.count == 1 ? "the initialiser of " : "the initialisers of ");
	format_members(advice, &members, text);
	text_format(text,
		    " read%s no member that now comes later. Lists in braces, structured bindings "
		    "and defaulted comparisons depend on the order too.",
		    members.count == 1 ? "s" : "");
	vector_deinit(&members);
}

static void format_language(const struct advice *advice, struct text *text)
{
	if (!reorders(advice))
		return;
	if (is_in(advice, LANGUAGE_RUST))
		text_add(text, "Rust needs #[repr(C)] to keep this order. Fields are dropped in "
			       "their order. Keep their "
			       "visibility and lifetimes, which the debug info lacks.");
	else if (is_in(advice, LANGUAGE_CXX))
		format_initialisation(advice, text);
	else
		text_add(text, "Initialisers that name no members depend on the order, and so does "
			       "data that is saved or shared "
			       "with other binaries.");
}

const struct remark_kind remark_kinds[] = {
	{ "false_sharing", format_false_sharing },
	{ "shared_neighbours", format_neighbours },
	{ "shared_member", format_split },
	{ "threads", format_threads },
	{ "alignment", format_alignment },
	{ "size_class", format_size_class },
	{ "kept", format_anchors },
	{ "first_member", format_first_member },
	{ "cold_bulk", format_cold },
	{ "one_variable", format_one_variable },
	{ "system_header", format_system },
	{ "binaries", format_binaries },
	{ "generic", format_generic },
	{ "padding", format_padding },
	{ "packed", format_packed },
	{ "atomic", format_atomic },
	{ "language", format_language },
	{ "construction", format_construction },
	{ 0 },
};
