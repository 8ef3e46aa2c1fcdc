#include "view/text/annotate/types.h"

#include "view/format/sharing_names.h"
#include "view/format/short_name.h"
#include "view/text/annotate/parts.h"

enum {
	NUMBER_WIDTH = 10,
	INDENT = 4,
	TITLE_RULE = 76,
	STATISTICS_RULE = 59,
	USUAL_TOUCHERS = 3
};

void type_coverage_print(const struct type_coverage *coverage, struct text *text)
{
	const u64 *counts = coverage->by_outcome;
	u64 on_stack = counts[ACCESS_STACK] + counts[ACCESS_CANARY], all = coverage->samples;
	u64 unknown = all - counts[ACCESS_TYPED] - counts[ACCESS_NO_MEMORY] -
		      counts[ACCESS_NO_DEBUG_INFO] - counts[ACCESS_IN_CALLEE] - on_stack;

	text_format(text,
		    "# Samples with a type: %.1f%% (no memory access %.1f%%, stack %.1f%%, "
		    "no debug info %.1f%%, unknown %.1f%%",
		    percent_of(counts[ACCESS_TYPED], all),
		    percent_of(counts[ACCESS_NO_MEMORY], all), percent_of(on_stack, all),
		    percent_of(counts[ACCESS_NO_DEBUG_INFO], all), percent_of(unknown, all));
	if (counts[ACCESS_IN_CALLEE])
		text_format(text, ", in removed callees %.1f%%",
			    percent_of(counts[ACCESS_IN_CALLEE], all));
	text_add(text, ")\n");
	if (coverage->skids)
		text_add(text, "# Imprecise samples are charged to the instruction before theirs; "
			       "--no-skid turns that off.\n");
}

struct layout_printer {
	const struct layout *layout;
	const struct layout_sharing *sharing;
	const struct listing_style *style;
	const struct event_set *event_set;
	struct text *text;
	int costs_width;
};

static void print_place(const struct layout_printer *printer, const struct layout_row *row)
{
	bool in_hex = printer->layout->types->typing->options.hex_offsets;

	format_type_offset(row->offset, in_hex, 1 + NUMBER_WIDTH, printer->text);
	format_type_offset(row->size, in_hex, 1 + NUMBER_WIDTH, printer->text);
	text_repeat(printer->text, ' ', 2 + INDENT * (long)row->depth);
}

/* A line that perf does not have is a comment. */
static void print_margin(const struct layout_printer *printer, char first, u32 depth)
{
	text_char(printer->text, first);
	text_repeat(printer->text, ' ',
		    printer->costs_width + 2 * (1 + NUMBER_WIDTH) + 1 + INDENT * (long)depth);
}

void layout_print_toucher(const struct layout *layout, const struct toucher *toucher,
			  const struct listing_style *style, int name_width, struct text *text)
{
	u64 whole = layout->hot->costs[layout->types->costs->event_set->lead].period;

	text_format(text, "%5.1f%% %-5s ", percent_of(toucher->period, whole),
		    !toucher->writes ? "read"
		    : toucher->reads ? "both"
				     : "write");
	if (toucher->site.symbol) {
		const char *name = symbol_name(toucher->site.symbol);

		if (name_width)
			name_fit(name, name_width, text);
		else
			name_add(name, style->short_names, text);
		text_format(text, "+%#" PRIx64, toucher->site.symbol_offset);
	}
	if (toucher->line.path) {
		text_char(text, ' ');
		text_printable(text, style->full_paths ? toucher->line.path
						       : path_base(toucher->line.path));
		text_format(text, ":%d", toucher->line.number);
	}
}

static void print_touchers(const struct layout_printer *printer, const struct layout_row *row)
{
	size_t count = row->touchers.end - row->touchers.start;
	size_t shown = printer->style->verbose ? count : MIN(count, USUAL_TOUCHERS);

	for (size_t i = 0; i < shown; i++) {
		print_margin(printer, '#', row->depth + 1);
		layout_print_toucher(printer->layout,
				     &printer->layout->touchers.items[row->touchers.start + i],
				     printer->style, 0, printer->text);
		text_char(printer->text, '\n');
	}
	if (shown < count) {
		print_margin(printer, '#', row->depth + 1);
		text_format(printer->text, "and %zu more, with -v\n", count - shown);
	}
}

static void print_sharing(const struct layout_printer *printer, const struct layout_row *row)
{
	u32 id = row - printer->layout->rows.items;

	if (member_has_threads_to_show(printer->sharing, id)) {
		print_margin(printer, '#', row->depth + 1);
		member_format_threads(printer->sharing, id,
				      printer->style->verbose ? SIZE_MAX : USUAL_THREADS,
				      printer->text);
		text_char(printer->text, '\n');
	}
	if (printer->sharing->rows[id].kinds) {
		print_margin(printer, '#', row->depth + 1);
		member_format_conflicts(printer->sharing, id, printer->text);
		text_char(printer->text, '\n');
	}
}

void layout_print_costs(const struct layout *layout, const struct layout_row *row,
			const struct listing_style *style, struct text *text)
{
	const struct costs *costs = layout->types->costs;
	const struct cost *whole = style->percent.is_global ? costs->totals : layout->hot->costs;

	for (size_t i = 0; i < costs_series_count(costs); i++) {
		text_char(text, ' ');
		print_cost_cell(style, row->costs[i],
				cost_percent(row->costs[i],
					     whole[event_set_base_of(costs->event_set, i)],
					     style->percent),
				text);
	}
}

void layout_print_member_name(const struct layout_row *row, struct text *text)
{
	if (row->member && row->member->name && !row->member->is_base)
		text_add(text, row->member->name);
	if (row->member && row->member->bits)
		text_format(text, ":%u", row->member->bits);
}

void layout_print_declarator(const struct layout_row *row, struct text *text)
{
	layout_print_member_name(row, text);
	text_add(text, row->kind == LAYOUT_OPENING ? " {" : ";");
}

void layout_print_gap(const struct layout_row *row, struct text *text)
{
	if (row->kind == LAYOUT_HOLE)
		text_add(text, "(hole)");
	else
		text_format(text, "--- cache line %" PRIu64 " ---", row->offset / row->size);
}

static void print_member(const struct layout_printer *printer, const struct layout_row *row)
{
	u64 period = row->costs[printer->event_set->lead].period;
	struct text *text = printer->text;

	layout_print_costs(printer->layout, row, printer->style, text);
	print_place(printer, row);

	size_t start = text->count;
	type_format_with_lengths(row->type, text);
	if (printer->style->short_names)
		name_shorten(text, start);
	text_char(text, '\t');
	layout_print_declarator(row, text);
	if (period)
		text_format(text, "\t/* %.0f%% read, %.0f%% written */",
			    percent_of(row->read, period), percent_of(row->written, period));
	text_char(text, '\n');
	print_touchers(printer, row);
	print_sharing(printer, row);
}

static void print_row(const struct layout_printer *printer, const struct layout_row *row)
{
	struct text *text = printer->text;

	if (row->kind == LAYOUT_CLOSING) {
		print_margin(printer, ' ', row->depth);
		text_add(text, "};\n");
	} else if (row->kind == LAYOUT_HOLE || row->kind == LAYOUT_CACHE_LINE) {
		text_format(text, "%-*s", printer->costs_width, "#");
		print_place(printer, row);
		layout_print_gap(row, text);
		text_char(text, '\n');
	} else {
		print_member(printer, row);
	}
}

void layout_print(const struct layout *layout, const struct layout_sharing *sharing,
		  const struct listing_style *style, struct text *text)
{
	const struct event_set *event_set = layout->types->costs->event_set;
	const struct layout_printer printer = { layout, sharing,
						style,	event_set,
						text,	cost_cells_width(style, event_set) };
	struct cost all = { 0 };

	costs_add_members(layout->types->costs, &all, layout->hot->costs);
	text_add(text, "Annotate type: '");
	name_add(layout->hot->type->name, style->short_names, text);
	text_format(text, "' in %s (%" PRIu64 " samples):\n", layout->hot->object->long_name,
		    all.samples);
	for (size_t i = 0; event_set->series.count > 1 && i < event_set->series.count; i++)
		text_format(text, " event[%zu] = %s\n", i, event_set->series.items[i].name);
	text_repeat(text, '=', TITLE_RULE);
	text_format(text, "\n%*s %*s %*s  field\n", printer.costs_width, cost_heading(style->unit),
		    NUMBER_WIDTH, "offset", NUMBER_WIDTH, "size");
	vector_each (row, &layout->rows)
		print_row(&printer, row);
	text_char(text, '\n');
}

static void print_totals(const struct type_statistics *statistics, struct text *text)
{
	u64 all = statistics->good + statistics->bad;

	text_format(text, "total %" PRIu64 ", ok %" PRIu64 " (%.1f%%), bad %" PRIu64 " (%.1f%%)\n",
		    all, statistics->good, percent_of(statistics->good, all), statistics->bad,
		    percent_of(statistics->bad, all));
}

void type_statistics_print_reasons(const struct type_statistics *statistics, struct text *text)
{
	const u64 *counts = statistics->by_outcome;
	const struct {
		u64 count;
		const char *label;
	} reasons[] = {
		{ statistics->without_symbol, "no_sym" },
		{ counts[ACCESS_NO_INSTRUCTION], "no_insn" },
		{ counts[ACCESS_NO_PREDECESSOR], "no_prev_insn" },
		{ counts[ACCESS_NO_DEBUG_INFO], "no_dbginfo" },
		{ counts[ACCESS_NO_VARIABLE], "no_var" },
		{ counts[ACCESS_NO_LAYOUT], "no_typeinfo" },
		{ counts[ACCESS_BAD_OFFSET], "bad_offset" },
	};

	text_add(text, "Annotate data type stats:\n");
	print_totals(statistics, text);
	text_repeat(text, '-', STATISTICS_RULE);
	text_char(text, '\n');
	array_each (reason, reasons) {
		if (reason->count)
			text_format(text, "%10" PRIu64 " : %s\n", reason->count, reason->label);
	}
	text_format(text, "# These are samples, beside %" PRIu64 " that touch no memory.\n",
		    counts[ACCESS_NO_MEMORY]);
	text_char(text, '\n');
}

void type_statistics_print_mnemonics(const struct type_statistics *statistics, struct text *text)
{
	text_add(text, "Annotate Instruction stats\n");
	print_totals(statistics, text);
	text_format(text, "\n  %-20s: %5s %5s\n", "Name/opcode", "Good", "Bad");
	text_repeat(text, '-', STATISTICS_RULE);
	text_char(text, '\n');
	vector_each (count, &statistics->mnemonics)
		text_format(text, "  %-20s: %5" PRIu64 " %5" PRIu64 "\n", count->key, count->good,
			    count->bad);
	text_char(text, '\n');
}
