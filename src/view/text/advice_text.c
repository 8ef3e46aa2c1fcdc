#include "view/text/advice_text.h"

#include "view/format/advice_words.h"
#include "view/format/short_name.h"
#include "view/format/source_text.h"

#define LATER_RECORDING "reordered.data"

/* Lines after the first are indented as far as `first` is long. */
static void print_wrapped(const char *first, const char *words, int width, struct text *text)
{
	size_t line = text->count, indent = strlen(first);

	text_add(text, first);
	while (*words) {
		size_t length = strcspn(words, " ");

		if (text->count - line + 1 + length > (size_t)width &&
		    text->count > line + indent) {
			text_char(text, '\n');
			line = text->count;
			text_repeat(text, ' ', indent);
		}
		text_add(text, text->count > line + indent ? " " : "");
		text_bytes(text, words, length);
		words += length + strspn(words + length, " ");
	}
	text_char(text, '\n');
}

void advice_print_heading(const struct advice_list *list, const struct advice *advice,
			  const struct advice_style *style, struct text *text)
{
	AUTO_TEXT struct text verdict = { 0 };

	name_add(advice->type->name, style->short_names, text);
	if (advice->declaration.path)
		text_format(text, " (%s:%u)", path_base(advice->declaration.path),
			    advice->declaration.line);
	text_format(text, " in %s: %" PRIu64 " samples, %.1f%%\n", advice->object->name,
		    advice->cost.samples, advice_list_percent(list, advice->cost.period));
	advice_format_verdict(list, advice, &verdict);
	print_wrapped("", text_string(&verdict), style->width, text);
}

static void print_change(const struct advice *advice, double before, double after, int decimals,
			 struct text *text)
{
	AUTO_FREE char *cell =
		advice->verdict == VERDICT_REORDER
			? string_format("%.*f -> %.*f", decimals, before, decimals, after)
			: string_format("%.*f", decimals, before);

	text_format(text, "%14s", cell);
}

static bool shows_mean(const struct advice *advice)
{
	return advice->present.alignment < advice->usage.line_size;
}

static void print_use(const struct advice_list *list, const struct advice *advice,
		      const struct joint_use *use, const struct advice_style *style,
		      struct text *text)
{
	struct line_count before = arrangement_lines(&advice->present, &advice->usage, use);
	struct line_count after = arrangement_lines(&advice->proposed, &advice->usage, use);
	AUTO_TEXT struct text members = { 0 };
	size_t start = text->count;

	text_format(text, "%7.1f%%", advice_list_percent(list, use->period));
	print_change(advice, before.aligned, after.aligned, 0, text);
	if (shows_mean(advice))
		print_change(advice, before.anywhere, after.anywhere, 1, text);

	AUTO_FREE char *margin = string_format("%*s", (int)(text->count - start) + 4, "");
	text_add(text, "  ");
	name_add(symbol_name(use->function.symbol), style->short_names, text);
	text_add(text, !use->line.path ? "" : use->is_loop ? ", loop at " : ", at ");
	use_format_line(use, text);
	text_char(text, '\n');
	for (u32 i = 0; i < advice->declaration.whole->member_count; i++) {
		if (!joint_use_needs(use, i))
			continue;
		text_add(&members, members.count ? ", " : "");
		source_print_name(&advice->declaration.whole->members[i], &members);
	}
	print_wrapped(margin, text_string(&members), style->width, text);
}

static void print_figures(const struct advice_list *list, const struct advice *advice,
			  const struct advice_style *style, struct text *text)
{
	text_format(text, "\n%8s", "Bytes");
	print_change(advice, advice->present.size, advice->proposed.size, 0, text);
	text_char(text, '\n');
	if (!advice->usage.uses.count)
		return;
	text_format(text, "\n%8s%14s%s  Code, and the members that it uses\n", "Samples",
		    "Cache lines", shows_mean(advice) ? "  If unaligned" : "");
	vector_each (use, &advice->usage.uses) {
		if (use_is_shown(advice, use))
			print_use(list, advice, use, style, text);
	}
}

void advice_print_details(const struct advice_list *list, const struct advice *advice,
			  const struct advice_style *style, struct text *text)
{
	const char *gap = "\n";

	if (!advice_has_findings(advice) && !style->is_full)
		return;
	print_figures(list, advice, style, text);
	if (advice->verdict == VERDICT_REORDER) {
		text_char(text, '\n');
		source_print_proposal(advice, text);
	}
	for (const struct remark_kind *kind = remark_kinds; kind->name; kind++) {
		AUTO_TEXT struct text remark = { 0 };

		kind->format(advice, &remark);
		if (!remark.count)
			continue;
		text_add(text, gap);
		print_wrapped("- ", text_string(&remark), style->width, text);
		gap = "";
	}
}

static void add_shell_word(const char *word, struct text *text)
{
	AUTO_FREE char *printable = string_make_printable(string_copy(word));
	bool is_plain = !word[strspn(
		word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+,:@-")];

	text_add(text, is_plain ? "" : "'");
	text_add(text, *word == '-' ? "./" : "");
	for (const char *at = printable; *at; at++)
		text_add(text, *at == '\'' ? "'\\''" : (char[]){ *at, '\0' });
	text_add(text, is_plain ? "" : "'");
}

/* A later recording must not take the place of the first. */
static const char *later_recording(const char *recording)
{
	return string_equals(path_base(recording), LATER_RECORDING) ? "again.data"
								    : LATER_RECORDING;
}

void advice_format_measurement(const char *recording, struct text *text)
{
	text_add(text, "perch diff -c absolute ");
	add_shell_word(recording, text);
	text_format(text, " %s", later_recording(recording));
}

void advice_print_measurement(const char *recording, struct text *text)
{
	text_format(
		text,
		"Samples cannot tell how much faster that is. To measure it, change the struct,\n"
		"record the same work with `-o %s`, and run:\n\n    ",
		later_recording(recording));
	advice_format_measurement(recording, text);
	text_char(text, '\n');
}
