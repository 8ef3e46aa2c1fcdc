/* The five tables of `perf c2c report`. */
#include "view/text/sharing_text.h"

enum {
	TITLE_WIDTH = 49,
	RULE_WIDTH = 70,
	COUNT_WIDTH = 7,
	ADDRESS_WIDTH = 18,
	CYCLES_WIDTH = 8,
	SYMBOL_WIDTH = 30
};

#define OF(counter) BIT(SNOOP_##counter)

struct statistic {
	const char *label;
	u64 counters;
	bool is_share_of_misses;
};

static const struct statistic trace_statistics[] = {
	{ "Total records", OF(RECORDS) },
	{ "Locked Load/Store Operations", OF(LOCKED) },
	{ "Load Operations", OF(LOADS) },
	{ "Loads - uncacheable", OF(UNCACHED_LOADS) },
	{ "Loads - IO", OF(IO_LOADS) },
	{ "Loads - Miss", OF(MISSES) },
	{ "Loads - no mapping", OF(LOADS_WITHOUT_ADDRESS) },
	{ "Load Fill Buffer Hit", OF(FILL_BUFFER_HITS) },
	{ "Load L1D hit", OF(L1_HITS) },
	{ "Load L2D hit", OF(L2_HITS) },
	{ "Load LLC hit", OF(LLC_HITS) | OF(LOCAL_HITMS) },
	{ "Load Local HITM", OF(LOCAL_HITMS) },
	{ "Load Remote HITM", OF(REMOTE_HITMS) },
	{ "Load Remote HIT", OF(REMOTE_HITS) },
	{ "Load Local DRAM", OF(LOCAL_DRAM) },
	{ "Load Remote DRAM", OF(REMOTE_DRAM) },
	{ "Load MESI State Exclusive", OF(EXCLUSIVE) },
	{ "Load MESI State Shared", OF(SHARED) },
	{ "Load LLC Misses", SNOOP_LLC_MISSES },
	{ "Load access blocked by data", OF(BLOCKED_BY_DATA) },
	{ "Load access blocked by address", OF(BLOCKED_BY_ADDRESS) },
	{ "Load HIT Local Peer", OF(LOCAL_PEERS) },
	{ "Load HIT Remote Peer", OF(REMOTE_PEERS) },
	{ "LLC Misses to Local DRAM", OF(LOCAL_DRAM), true },
	{ "LLC Misses to Remote DRAM", OF(REMOTE_DRAM), true },
	{ "LLC Misses to Remote cache (HIT)", OF(REMOTE_HITS), true },
	{ "LLC Misses to Remote cache (HITM)", OF(REMOTE_HITMS), true },
	{ "Store Operations", OF(STORES) },
	{ "Store - uncacheable", OF(UNCACHED_STORES) },
	{ "Store - no mapping", OF(STORES_WITHOUT_ADDRESS) },
	{ "Store L1D Hit", OF(STORE_L1_HITS) },
	{ "Store L1D Miss", OF(STORE_L1_MISSES) },
	{ "Store No available memory level", OF(STORES_WITHOUT_LEVEL) },
	{ "No Page Map Rejects", OF(UNMAPPED) },
	{ "Unable to parse data source", OF(UNPARSED) },
	{ 0 },
};

static const struct statistic shared_statistics[] = {
	{ "Load HITs on shared lines", OF(LOADS) },
	{ "Fill Buffer Hits on shared lines", OF(FILL_BUFFER_HITS) },
	{ "L1D hits on shared lines", OF(L1_HITS) },
	{ "L2D hits on shared lines", OF(L2_HITS) },
	{ "LLC hits on shared lines", OF(LLC_HITS) | OF(LOCAL_HITMS) },
	{ "Load hits on peer cache or nodes", SNOOP_PEERS },
	{ "Locked Access on shared lines", OF(LOCKED) },
	{ "Blocked Access on shared lines", OF(BLOCKED_BY_DATA) | OF(BLOCKED_BY_ADDRESS) },
	{ "Store HITs on shared lines", OF(STORES) },
	{ "Store L1D hits on shared lines", OF(STORE_L1_HITS) },
	{ "Store No available memory level", OF(STORES_WITHOUT_LEVEL) },
	{ "Total Merged records", SNOOP_HITMS | OF(STORES) },
	{ 0 },
};

/* What the tables call the transfers between cores that they are about. */
struct transfer_words {
	enum snoop_counter local, remote;
	enum latency_class local_latency, remote_latency;
	const char *line_headings[2], *row_headings[2], *cycles, *shares;
};

static const struct transfer_words hitm_words = {
	SNOOP_LOCAL_HITMS, SNOOP_REMOTE_HITMS, LATENCY_LOCAL_HITM, LATENCY_REMOTE_HITM,
	{ "------- Load Hitm -------", "  Total  LclHitm  RmtHitm" },
	{ "----- HITM -----", "RmtHitm  LclHitm" },
	"rmt hitm  lcl hitm",
	"{cpus %hitms %stores}",
}, peer_words = {
	SNOOP_LOCAL_PEERS, SNOOP_REMOTE_PEERS, LATENCY_LOCAL_PEER, LATENCY_REMOTE_PEER,
	{ "------- Load Peer -------", "  Total    Local   Remote" },
	{ "-- Peer Snoop --", "    Rmt      Lcl" },
	"rmt peer  lcl peer",
	"{cpus %peers %stores}",
};

static const struct {
	const char *name, *headings[2];
} metrics[] = {
	[METRIC_ALL_HITMS] = { "Total HITMs", { "Tot", "Hitm" } },
	[METRIC_LOCAL_HITMS] = { "Local HITMs", { "Lcl", "Hitm" } },
	[METRIC_REMOTE_HITMS] = { "Remote HITMs", { "Rmt", "Hitm" } },
	[METRIC_PEERS] = { "Peer Snoop", { "Peer", "Snoop" } },
};

/* The columns of the last table whose widths depend on what they hold. */
enum name_column {
	COLUMN_THREAD,
	COLUMN_SYMBOL,
	COLUMN_OBJECT,
	COLUMN_LINE,
	NAME_COLUMNS
};

struct printer {
	const struct hitm_table *table;
	const struct sharing_style *style;
	const struct session *session;
	const struct transfer_words *words;
	struct text *text;
	int widths[NAME_COLUMNS]; /* 0 for a column that is not shown */
};

static void print_title(const char *title, struct text *text)
{
	text_repeat(text, '=', TITLE_WIDTH);
	text_format(text, "\n%-*s\n", TITLE_WIDTH, title);
	text_repeat(text, '=', TITLE_WIDTH);
	text_char(text, '\n');
}

static void print_label(const char *label, struct text *text)
{
	text_format(text, "  %-34s: ", label);
}

static void print_statistics(const struct statistic *statistics, const struct snoop_counts *counts,
			     struct text *text)
{
	for (const struct statistic *one = statistics; one->label; one++) {
		u64 count = snoop_counts_sum(counts, one->counters);

		print_label(one->label, text);
		if (one->is_share_of_misses)
			text_format(text, "%10.1f%%\n",
				    percent_of(count, snoop_counts_sum(counts, SNOOP_LLC_MISSES)));
		else
			text_format(text, "%10" PRIu64 "\n", count);
	}
	text_char(text, '\n');
}

static void print_details(const struct printer *printer)
{
	static const char *const groupings[] = { "pid", "tid", "iaddr", "dso" };
	const struct hitm_options *options = &printer->table->options;
	const char *label = "Events";
	struct text *text = printer->text;

	print_title("                 c2c details", text);
	vector_each (event, &session_events(printer->session)->all) {
		print_label(label, text);
		text_format(text, "%s\n", event->name);
		label = "";
	}
	print_label("Cachelines sort on", text);
	text_format(text, "%s\n", metrics[options->metric].name);
	print_label("Cacheline data grouping", text);
	text_add(text, "offset");
	for (size_t i = 0; i < ARRAY_SIZE(groupings); i++) {
		if (options->grouping & BIT(i))
			text_format(text, ",%s", groupings[i]);
	}
	text_char(text, '\n');
}

static void print_count(u64 count, int width, struct text *text)
{
	text_unsigned(text, count, 2 + width);
}

static void print_percent(u64 part, u64 whole, struct text *text)
{
	text_format(text, "  %6.2f%%", percent_of(part, whole));
}

static void print_address(u64 address, struct text *text)
{
	AUTO_FREE char *string = string_format("0x%" PRIx64, address);

	text_right(text, string, 2 + ADDRESS_WIDTH);
}

static void print_memory(const struct number_set *nodes, u64 physical_count, struct text *text)
{
	AUTO_TEXT struct text list = { 0 };

	number_set_format(nodes, &list);
	text_format(text, "  %4s", list.count ? text_string(&list) : "N/A");
	print_count(physical_count, 6, text);
}

static void print_dots(const int *widths, size_t count, struct text *text)
{
	for (size_t i = 0; i < count; i++) {
		text_add(text, widths[i] ? "  " : "");
		text_repeat(text, '.', widths[i]);
	}
}

static void print_lines(const struct printer *printer)
{
	const struct hitm_table *table = printer->table;
	const struct transfer_words *words = printer->words;
	const char *const *metric = metrics[table->options.metric].headings;
	const struct {
		u64 counters;
		int width;
	} columns[] = {
		{ BIT(words->local) | BIT(words->remote), 7 },
		{ BIT(words->local), 7 },
		{ BIT(words->remote), 7 },
		{ SNOOP_PLACED_LOADS | SNOOP_PLACED_STORES, 7 },
		{ SNOOP_PLACED_LOADS, 7 },
		{ OF(STORES), 7 },
		{ OF(STORE_L1_HITS), 7 },
		{ OF(STORE_L1_MISSES), 7 },
		{ OF(STORES_WITHOUT_LEVEL), 7 },
		{ OF(FILL_BUFFER_HITS), 7 },
		{ OF(L1_HITS), 7 },
		{ OF(L2_HITS), 7 },
		{ OF(LLC_HITS), 8 },
		{ OF(LOCAL_HITMS), 7 },
		{ OF(REMOTE_HITS), 8 },
		{ OF(REMOTE_HITMS), 7 },
		{ OF(LOCAL_DRAM), 8 },
		{ OF(REMOTE_DRAM), 8 },
	};
	bool is_doubled = table->sharing->tally->line_size >
			  header_cache_line_size(session_header(printer->session));
	struct text *text = printer->text;

	print_title("           Shared Data Cache Line Table", text);
	text_format(
		text,
		"#\n#        %s  %7s  %s    Total    Total    Total  --------- Stores --------  "
		"----- Core Load Hit -----  - LLC Load Hit --  - RMT Load Hit --  --- Load Dram "
		"----\n",
		is_doubled ? "------- Double-Cacheline -------"
			   : "----------- Cacheline ----------",
		metric[0], words->line_headings[0]);
	text_format(text,
		    "# Index             Address  Node  PA cnt  %7s  %s  records    Loads   Stores "
		    "   L1Hit   "
		    "L1Miss      N/A       FB       L1       L2    LclHit  LclHitm    RmtHit  "
		    "RmtHitm       "
		    "Lcl       Rmt\n# .....",
		    metric[1], words->line_headings[1]);
	print_dots((const int[]){ ADDRESS_WIDTH, 4, 6, COUNT_WIDTH }, 4, text);
	array_each (column, columns)
		print_dots(&column->width, 1, text);
	text_add(text, "\n#\n");
	vector_each (line, &table->lines) {
		print_count(line - table->lines.items, 5, text);
		print_address(line->line->address, text);
		print_memory(&line->memory_nodes, line->line->physical_changes, text);
		print_percent(hitm_table_metric(table, &line->counts),
			      hitm_table_metric(table, &table->shared), text);
		array_each (column, columns)
			print_count(snoop_counts_sum(&line->counts, column->counters),
				    column->width, text);
		text_char(text, '\n');
	}
}

static void format_symbol(const struct printer *printer, const struct site *code, struct text *text)
{
	size_t start = text->count;

	text_format(text, "[%c] ", mode_letter(code->location.mode));
	if (code->symbol)
		text_add(text, symbol_name(code->symbol));
	else
		text_format(text, "0x%016" PRIx64, code->location.offset);
	if (!printer->style->full_symbols && text->count - start > SYMBOL_WIDTH)
		text->count = start + string_whole_characters(text->items + start, SYMBOL_WIDTH);
}

static void format_name(const struct printer *printer, const struct hitm_row *row,
			enum name_column column, struct text *text)
{
	const struct context context = { row->first->key.thread };

	if (column == COLUMN_THREAD) {
		text_format(text, "%7d:", context.thread.tid);
		profile_format_thread_name(printer->table->sharing->profile, &context, text);
	} else if (column == COLUMN_SYMBOL) {
		format_symbol(printer, &row->code, text);
	} else if (column == COLUMN_OBJECT) {
		text_add(text, site_object_name(&row->code));
	} else if (!row->code.object) {
		text_add(text, "??:0");
	} else if (!site_format_line(printer->session, &row->code, false, text)) {
		site_format_place(printer->session, &row->code, text);
	}
}

static const char *const name_headings[NAME_COLUMNS] = { "Tid", "Symbol", "Object", "Source:Line" };

static void measure_names(struct printer *printer)
{
	unsigned grouping = printer->table->options.grouping;
	const bool is_shown[NAME_COLUMNS] = {
		grouping & GROUP_BY_TID,
		grouping & GROUP_BY_INSTRUCTION,
		grouping & (GROUP_BY_INSTRUCTION | GROUP_BY_OBJECT),
		grouping & GROUP_BY_INSTRUCTION && !printer->style->hides_source,
	};
	AUTO_TEXT struct text name = { 0 };

	for (enum name_column column = 0; column < NAME_COLUMNS; column++) {
		if (!is_shown[column])
			continue;
		printer->widths[column] = (int)strlen(name_headings[column]);
		vector_each (line, &printer->table->lines) {
			vector_each (row, &line->rows) {
				name.count = 0;
				format_name(printer, row, column, &name);
				printer->widths[column] =
					MAX(printer->widths[column], (int)name.count);
			}
		}
	}
}

static void print_name(const struct printer *printer, const struct hitm_row *row,
		       enum name_column column)
{
	if (!printer->widths[column])
		return;
	text_add(printer->text, "  ");

	size_t start = printer->text->count;
	format_name(printer, row, column, printer->text);
	text_pad(printer->text, start, printer->widths[column]);
}

static void print_heading(const char *heading, int width, struct text *text)
{
	if (width)
		text_right(text, heading, 2 + width);
}

static void print_row_headings(const struct printer *printer)
{
	const struct transfer_words *words = printer->words;
	const int *widths = printer->widths;
	unsigned grouping = printer->table->options.grouping;
	const int origin[] = { grouping & GROUP_BY_PID ? COUNT_WIDTH : 0, widths[COLUMN_THREAD],
			       grouping & GROUP_BY_INSTRUCTION ? ADDRESS_WIDTH : 0 };
	const char *const origin_headings[] = { "Pid", name_headings[COLUMN_THREAD],
						"Code address" };
	struct text *text = printer->text;

	text_format(text,
		    "#\n#        %s  ------- Store Refs ------  --------- Data address ---------",
		    words->row_headings[0]);
	array_each (width, origin)
		print_heading("", *width, text);
	text_add(text, "  ---------- cycles ----------    Total       cpu");
	print_heading("", widths[COLUMN_SYMBOL], text);
	print_heading("Shared", widths[COLUMN_OBJECT], text);
	text_format(text,
		    "\n#   Num  %s   L1 Hit  L1 Miss      N/A              Offset  Node  PA cnt",
		    words->row_headings[1]);
	for (size_t i = 0; i < ARRAY_SIZE(origin); i++)
		print_heading(origin_headings[i], origin[i], text);
	text_format(text, "  %s      load  records       cnt", words->cycles);
	for (enum name_column column = COLUMN_SYMBOL; column < NAME_COLUMNS; column++)
		print_heading(name_headings[column], widths[column], text);
	text_format(text, "  Node%s\n# .....",
		    printer->style->node_detail > 1 ? "{cpu list}"
		    : printer->style->node_detail   ? words->shares
						    : "");
	print_dots((const int[]){ 7, 7, 7, 7, 7, ADDRESS_WIDTH, 4, 6 }, 8, text);
	print_dots(origin, ARRAY_SIZE(origin), text);
	print_dots((const int[]){ CYCLES_WIDTH, CYCLES_WIDTH, CYCLES_WIDTH, COUNT_WIDTH, 8 }, 5,
		   text);
	print_dots(widths + COLUMN_SYMBOL, NAME_COLUMNS - COLUMN_SYMBOL, text);
	text_add(text, "  ....\n#\n");
}

static void print_node_share(u64 part, u64 whole, struct text *text)
{
	if (whole)
		text_format(text, " %5.1f%%", percent_of(part, whole));
	else
		text_right(text, "n/a", 7);
}

static void print_nodes(const struct printer *printer, const struct hitm_row *row)
{
	struct text *text = printer->text;

	text_char(text, ' ');
	vector_each (share, &row->nodes) {
		if (share->node == NO_ID)
			text_add(text, " N/A");
		else
			text_format(text, " %2u", share->node);
		if (!printer->style->node_detail)
			continue;
		text_char(text, '{');
		if (printer->style->node_detail > 1) {
			number_set_format(&share->cpus, text);
		} else {
			text_unsigned(text, share->cpu_count, 2);
			print_node_share(share->metric,
					 hitm_table_metric(printer->table, &row->counts), text);
			print_node_share(share->stores, row->counts.of[SNOOP_STORES], text);
		}
		text_char(text, '}');
	}
}

/* The counts that open a line, of which each row has its shares. */
struct opening {
	enum snoop_counter counters[5];
};

static struct opening opening_of(const struct transfer_words *words)
{
	return (struct opening){ { words->remote, words->local, SNOOP_STORE_L1_HITS,
				   SNOOP_STORE_L1_MISSES, SNOOP_STORES_WITHOUT_LEVEL } };
}

static void print_row(const struct printer *printer, const struct hitm_line *line,
		      const struct hitm_row *row)
{
	const struct opening opening = opening_of(printer->words);
	const enum latency_class classes[] = { printer->words->remote_latency,
					       printer->words->local_latency, LATENCY_OTHER_LOAD };
	unsigned grouping = printer->table->options.grouping;
	struct text *text = printer->text;

	text_repeat(text, ' ', COUNT_WIDTH);
	array_each (counter, opening.counters)
		print_percent(row->counts.of[*counter], line->counts.of[*counter], text);
	print_address(row->first->key.offset, text);
	print_memory(&row->memory_nodes, row->physical_count, text);
	if (grouping & GROUP_BY_PID)
		text_signed(text, row->first->key.thread.pid, 2 + COUNT_WIDTH);
	print_name(printer, row, COLUMN_THREAD);
	if (grouping & GROUP_BY_INSTRUCTION)
		print_address(row->first->ip, text);
	array_each (class, classes)
		text_format(text, "  %*.0f", CYCLES_WIDTH, hitm_row_mean_latency(row, *class));
	print_count(snoop_counts_sum(&row->counts, SNOOP_PLACED_LOADS | SNOOP_PLACED_STORES),
		    COUNT_WIDTH, text);
	print_count(row->cpu_count, 8, text);
	for (enum name_column column = COLUMN_SYMBOL; column < NAME_COLUMNS; column++)
		print_name(printer, row, column);
	print_nodes(printer, row);
	text_char(text, '\n');
}

static void print_rule(struct text *text)
{
	text_add(text, "  ");
	text_repeat(text, '-', RULE_WIDTH);
	text_char(text, '\n');
}

static void print_distribution(const struct printer *printer, const struct hitm_line *line)
{
	const struct opening opening = opening_of(printer->words);
	struct text *text = printer->text;

	print_rule(text);
	print_count(line - printer->table->lines.items, 5, text);
	array_each (counter, opening.counters)
		print_count(line->counts.of[*counter], COUNT_WIDTH, text);
	print_address(line->line->address, text);
	text_char(text, '\n');
	print_rule(text);
	vector_each (row, &line->rows)
		print_row(printer, line, row);
	if (line->shared) {
		text_format(
			text, "#\n#   %s\n",
			line->shared->kinds
				? sharing_name(line->shared->kinds)
				: "The samples do not show whether threads use the same bytes.");
		shared_line_print(printer->table->sharing, line->shared, printer->style, "#   ",
				  text);
	}
	text_char(text, '\n');
}

void hitm_table_print(const struct hitm_table *table, const struct sharing_style *style,
		      bool only_statistics, struct text *text)
{
	struct printer printer = { table, style, table->sharing->profile->session,
				   table->options.metric == METRIC_PEERS ? &peer_words
									 : &hitm_words,
				   text };
	struct sharing_findings findings = { 0 };

	print_title("            Trace Event Information", text);
	print_statistics(trace_statistics, &table->all, text);
	print_title("    Global Shared Cache Line Event Information", text);
	print_label("Total Shared Cache Lines", text);
	text_format(text, "%10" PRIu64 "\n", table->shared_count);
	print_statistics(shared_statistics, &table->shared, text);
	print_details(&printer);
	if (only_statistics)
		return;
	text_char(text, '\n');
	print_lines(&printer);
	text_char(text, '\n');
	print_title("      Shared Cache Line Distribution Pareto", text);
	measure_names(&printer);
	print_row_headings(&printer);
	vector_each (line, &table->lines) {
		print_distribution(&printer, line);
		if (line->shared)
			sharing_findings_add(&findings, table->sharing, line->shared);
	}
	sharing_findings_print(&findings, table->sharing->tally->line_size, text);
}
