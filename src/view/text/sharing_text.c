#include "view/text/sharing_text.h"

#include <ctype.h>

#include "base/sort.h"
#include "view/format/sharing_names.h"
#include "view/format/short_name.h"

enum {
	USUAL_USES = 24,
	NAME_WIDTH = 48,
	LEAST_PERCENT_PARALLEL = 10 /* below it, to find nothing says little */
};

static void add_name(const char *name, const struct sharing_style *style, struct text *text)
{
	if (style->full_symbols)
		text_add(text, name);
	else
		name_fit(name, NAME_WIDTH, text);
}

/* A line for each distinct pair of a type and a variable. */
static void print_data(const struct sharing *sharing, const struct shared_line *line,
		       const struct sharing_style *style, const char *margin, struct text *text)
{
	struct interner known = { 0 };

	for (size_t i = line->uses.start; i < line->uses.end; i++) {
		const struct line_use *use = &sharing->uses.items[i];
		const struct data_type *type = use->data->type;
		AUTO_TEXT struct text variable = { 0 };
		AUTO_TEXT struct text data = { 0 };
		size_t count = interner_count(&known);

		if (type) {
			text_add(&data, "type ");
			add_name(type->name, style, &data);
			text_format(&data, " (%" PRIu64 " bytes)", type->size);
		}
		if (line_use_format_variable(sharing, line, use, &variable)) {
			text_add(&data, type ? ", variable " : "variable ");
			name_add(text_string(&variable), !style->full_symbols, &data);
		}
		if (data.count && interner_add(&known, data.items, data.count) == count)
			text_format(text, "%s%s\n", margin, text_string(&data));
	}
	interner_deinit(&known);
}

struct use_row {
	u64 rank;
	const struct line_use *use;
	struct text thread, member;
};

typedef VECTOR(struct use_row) use_row_vector;

/* The uses with most samples, in the order of the model. */
static use_row_vector choose_uses(const struct sharing *sharing, const struct shared_line *line,
				  const struct sharing_style *style)
{
	use_row_vector rows = { 0 };

	for (size_t i = line->uses.start; i < line->uses.end; i++)
		vector_push(&rows, { ~sharing->uses.items[i].samples, &sharing->uses.items[i] });
	vector_sort_by(&rows, rank);
	rows.count = style->verbose ? rows.count : MIN(rows.count, USUAL_USES);
	vector_each (row, &rows) {
		AUTO_TEXT struct text member = { 0 };

		row->rank = row->use - sharing->uses.items;
		format_thread(row->use->thread_name, row->use->tid, &row->thread);
		line_use_format_member(row->use, &member);
		name_add(member.count ? text_string(&member) : "-", !style->full_symbols,
			 &row->member);
	}
	vector_sort_by(&rows, rank);
	return rows;
}

static void print_code(const struct session *session, const struct site *code,
		       const struct sharing_style *style, struct text *text)
{
	if (code->symbol) {
		add_name(symbol_name(code->symbol), style, text);
		text_format(text, "+0x%" PRIx64, code->symbol_offset);
	} else {
		text_format(text, "%s+0x%" PRIx64, site_object_name(code), code->location.offset);
	}

	size_t bare = text->count;
	text_char(text, ' ');
	if (style->hides_source || !format_own_line(session, code, text))
		text->count = bare;
}

void shared_line_print(const struct sharing *sharing, const struct shared_line *line,
		       const struct sharing_style *style, const char *margin, struct text *text)
{
	static const char *const kinds[] = { "-", "false", "true", "both" };
	use_row_vector rows = choose_uses(sharing, line, style);
	size_t left_out = line->uses.end - line->uses.start - rows.count;
	int thread_width = strlen("Thread"), member_width = strlen("Member");

	print_data(sharing, line, style, margin, text);
	vector_each (row, &rows) {
		thread_width = MAX(thread_width, (int)row->thread.count);
		member_width = MAX(member_width, (int)row->member.count);
	}
	text_format(text, "%s%-*s  Offset  Size  %-*s    Reads   Writes  Sharing  Code\n", margin,
		    thread_width, "Thread", member_width, "Member");
	vector_each (row, &rows) {
		const struct line_use *use = row->use;

		text_format(text, "%s%-*s  %6u  ", margin, thread_width, text_string(&row->thread),
			    use->offset);
		if (use->size)
			text_unsigned(text, use->size, 4);
		else
			text_right(text, "-", 4);
		text_format(text, "  %-*s  %7" PRIu64 "  %7" PRIu64 "  %-7s  ", member_width,
			    text_string(&row->member), use->reads, use->writes, kinds[use->kinds]);
		print_code(sharing->profile->session, &use->code, style, text);
		text_add(text, use->is_locked ? " (atomic)\n" : "\n");
		text_deinit(&row->thread);
		text_deinit(&row->member);
	}
	if (left_out)
		text_format(text, "%sand %zu more, with -v\n", margin, left_out);
	vector_deinit(&rows);
}

void sharing_findings_add(struct sharing_findings *findings, const struct sharing *sharing,
			  const struct shared_line *line)
{
	for (size_t i = line->conflicts.start; i < line->conflicts.end; i++) {
		const struct conflict *conflict = &sharing->conflicts.items[i];
		const struct access *a = sharing->uses.items[conflict->uses[0]].data,
				    *b = sharing->uses.items[conflict->uses[1]].data;

		if (conflict->kind == TRUE_SHARING)
			findings->has_true_sharing = true;
		else if (conflict_is_in_one_object(sharing, conflict) &&
			 !accesses_are_of_one_member(a, b))
			findings->split_type = findings->split_type ?: a->type;
		else
			findings->has_neighbours = true;
	}
}

/* A name from a recording goes into a command line only if no shell would read anything into it. */
static const char *word_for(const struct data_type *type)
{
	const char *space = strchr(type->name, ' '), *word = space ? space + 1 : type->name;

	for (const char *at = word; *at; at++) {
		if (!isalnum((u8)*at) && *at != '_' && *at != ':')
			return "TYPE";
	}
	return word;
}

void sharing_findings_print(const struct sharing_findings *findings, u32 line_size,
			    struct text *text)
{
	if (findings->split_type)
		text_format(text,
			    "# To cure false sharing within a struct, start each thread's members "
			    "on a line of\n"
			    "# their own with alignas(%u), and allocate the struct with that "
			    "alignment.\n"
			    "# `perch advise %s` proposes such a layout.\n",
			    line_size, word_for(findings->split_type));
	if (findings->has_neighbours)
		text_format(text,
			    "# To cure false sharing between variables or elements, align and pad "
			    "each thread's\n"
			    "# to %u bytes, or let the thread work on a local copy and store that "
			    "once.\n",
			    line_size);
	if (findings->has_true_sharing)
		text_add(text, "# Padding does not cure true sharing. Write less often: give each "
			       "thread its own\n"
			       "# copy and combine them later, gather updates into batches, or "
			       "split the lock.\n");
	if (findings->split_type || findings->has_neighbours || findings->has_true_sharing)
		text_add(text, "# To measure the change, record the same work again with the same "
			       "command. The old\n"
			       "# recording stays as FILE.old, and `perch diff FILE.old FILE` "
			       "compares the two.\n");
}

static double percent_parallel(const struct sharing *sharing)
{
	return percent_of(sharing->tally->parallel_samples, sharing->tally->timer_samples);
}

static void print_coverage(const struct sharing *sharing, struct text *text)
{
	text_format(text,
		    "# Samples with a data address: %" PRIu64 " of %" PRIu64
		    " (%.1f%%), in %" PRIu64 " thread%s\n",
		    sharing->samples_with_address, sharing->samples,
		    percent_of(sharing->samples_with_address, sharing->samples),
		    sharing->thread_count, sharing->thread_count == 1 ? "" : "s");
	text_format(text, "# Samples taken while another thread ran: %.1f%%\n",
		    percent_parallel(sharing));
	text_add(text, "# These samples show who uses a cache line, and when. They do not count "
		       "cache misses.\n\n");
}

static void print_line(const struct sharing *sharing, const struct shared_line *line,
		       const struct sharing_style *style, struct text *text)
{
	struct site data = site_of(sharing->profile->session, line->line->data, DETAIL_OBJECT);

	text_format(text, "%.2f%%  %s in the cache line at %#" PRIx64,
		    percent_of(line->samples, sharing->samples), sharing_name(line->kinds),
		    line->line->address);
	if (data.object)
		text_format(text, " (%s%s)", line->line->key.shared ? "shared " : "",
			    data.object->kind == OBJECT_ANONYMOUS && data.object->name[0] != '['
				    ? "anonymous memory"
				    : data.object->name);
	text_char(text, '\n');
	shared_line_print(sharing, line, style, "    ", text);
	text_char(text, '\n');
}

static void print_absence(const struct sharing *sharing, struct text *text)
{
	if (!sharing->samples_with_address)
		text_add(text,
			 "No sample has a data address, so nothing is known about cache lines.\n");
	else if (sharing->thread_count == 1)
		text_add(text, "No contended cache line was found: only one thread has samples "
			       "with an address.\n");
	else if (!sharing->tally->parallel_samples)
		text_add(text, "No contended cache line was found, but no two threads were seen to "
			       "run at once.\n"
			       "Record on a machine with idle CPUs.\n");
	else if (percent_parallel(sharing) < LEAST_PERCENT_PARALLEL)
		text_add(text,
			 "No contended cache line was found, but the threads seldom ran at once.\n"
			 "If the machine was busy, record again when it has idle CPUs.\n");
	else
		text_add(text, "No contended cache line was found.\n");
}

/* Contention in a large array is spread thinly, and adds up only by its code. */
static void print_cool_lines(const struct sharing *sharing, size_t first,
			     const struct sharing_style *style, struct text *text)
{
	DICT(struct {
		struct location key;
		u64 samples;
		unsigned kinds;
	}) by_code = { 0 };
	const struct site *hottest = NULL;
	u64 samples = 0, most = 0;
	unsigned kinds = 0;

	for (size_t line = first; line < sharing->lines.count; line++) {
		struct slice uses = sharing->lines.items[line].uses;

		for (size_t i = uses.start; i < uses.end; i++) {
			const struct line_use *use = &sharing->uses.items[i];
			u32 id = dict_intern(&by_code, use->code.location);

			samples += use->samples;
			by_code.items[id].kinds |= use->kinds;
			by_code.items[id].samples += use->kinds ? use->samples : 0;
			if (by_code.items[id].samples > most) {
				most = by_code.items[id].samples;
				hottest = &use->code;
				kinds = by_code.items[id].kinds;
			}
		}
	}
	text_format(text,
		    "# Contended lines below 0.1%% of the samples: %zu, with %.2f%% in all; "
		    "--show-all lists them.\n",
		    sharing->lines.count - first, percent_of(samples, sharing->samples));
	if (hottest) {
		text_format(text, "# The hottest code in them has %s: ", sharing_name(kinds));
		print_code(sharing->profile->session, hottest, style, text);
		text_char(text, '\n');
	}
	dict_deinit(&by_code);
}

void sharing_print(const struct sharing *sharing, const struct sharing_style *style,
		   struct text *text)
{
	size_t shown = style->shows_all ? sharing->lines.count : sharing_hot_line_count(sharing);
	struct sharing_findings findings = { 0 };

	print_coverage(sharing, text);
	if (!sharing->lines.count)
		print_absence(sharing, text);
	for (size_t i = 0; i < shown; i++) {
		print_line(sharing, &sharing->lines.items[i], style, text);
		sharing_findings_add(&findings, sharing, &sharing->lines.items[i]);
	}
	if (shown < sharing->lines.count)
		print_cool_lines(sharing, shown, style, text);
	sharing_findings_print(&findings, sharing->tally->line_size, text);
}
