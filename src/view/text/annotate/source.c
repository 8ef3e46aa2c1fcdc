/* --source-only: the function's source in its own order, with a cost before each line. */
#include "view/text/annotate/parts.h"

enum {
	LONGEST_GAP = 100 /* of lines without code that are shown */
};

static void start_line(const struct listing_printer *printer, const struct cost *costs)
{
	if (costs && printer_has_cost(printer, costs))
		print_costs(printer, costs);
	else
		text_repeat(printer->text, ' ', printer_costs_width(printer));
	text_add(printer->text, " : ");
}

static void print_line(const struct listing_printer *printer, const struct source_file *file,
		       int number, const struct cost *costs)
{
	struct text *text = printer->text;

	start_line(printer, costs);
	text_format(text, "%5d  ", number);
	source_file_format_line(file, number, true, text);
	while (text->items[text->count - 1] == ' ')
		text->count--;
	text_char(text, '\n');
}

static void print_remark(const struct listing_printer *printer, const struct cost *costs,
			 const char *remark)
{
	start_line(printer, costs);
	text_printable(printer->text, remark);
	text_char(printer->text, '\n');
}

static void print_up_to(const struct listing_printer *printer, const struct line_cost *line,
			const struct source_line *before)
{
	const struct source_file *file =
		source_files_find(printer->listing->annotator->sources, &line->line,
				  image_binary(printer->listing->image));

	if (!source_lines_share_file(before, &line->line))
		print_remark(printer, NULL, file->path);
	else if (line->line.number - before->number > LONGEST_GAP && file->lines.count)
		print_remark(printer, NULL, "  ...");
	else
		for (int number = before->number + 1;
		     file->lines.count && number < line->line.number; number++)
			print_line(printer, file, number, NULL);
	if (file->lines.count || printer_has_cost(printer, line->costs))
		print_line(printer, file, line->line.number, line->costs);
}

void print_source_listing(struct listing_printer *printer)
{
	AUTO_FREE char *subject = string_format(
		"Source code of %s,", symbol_name(printer->listing->function->start.symbol));
	struct source_line before = { 0 };
	line_cost_vector lines = { 0 };

	listing_add_up_lines(printer->listing, true, &lines);
	print_plain_title(printer, subject);
	vector_each (line, &lines) {
		if (line->line.path)
			print_up_to(printer, line, &before);
		else if (printer_has_cost(printer, line->costs))
			print_remark(printer, line->costs, "(code without a source line)");
		before = line->line;
	}
	vector_deinit(&lines);
}
