#include "view/text/access_list.h"

#include "analysis/query/keys/key.h"

enum {
	RECORDS_PER_SLICE = 2048,
	NUMBER_WIDTH = 5,
	ADDRESS_DIGITS = 16,
	SOURCE_DIGITS = 6
};

struct lister {
	struct sample_stream *stream;
	const struct access_list_options *options;
	struct output *output;
	size_t length; /* of the stream's current portion */
};

static void end_cell(const struct access_list_options *options, struct text *text)
{
	text_add(text, options->separator ? options->separator : " ");
}

static void add_number(const struct access_list_options *options, s64 number, struct text *text)
{
	text_signed(text, number, options->separator ? 0 : NUMBER_WIDTH);
	end_cell(options, text);
}

static void add_hex(const struct access_list_options *options, u64 number, int digits,
		    struct text *text)
{
	text_format(text, "0x%0*" PRIx64, digits, number);
	end_cell(options, text);
}

static void print_access(const struct access_list_options *options, struct sample_cursor *cursor,
			 struct text *text)
{
	const struct sample *sample = &cursor->sample;
	const struct site *site = sample_cursor_site(cursor);
	struct sample_data data = sample_cursor_data(cursor);
	int digits = options->separator ? 0 : ADDRESS_DIGITS;

	if ((data.is_derived && !data.address) ||
	    (options->hides_unresolved && !site_is_resolved(site)))
		return;
	add_number(options, sample->origin.pid, text);
	add_number(options, sample->origin.tid, text);
	add_hex(options, sample->ip, digits, text);
	add_hex(options, data.address, digits, text);
	if (options->shows_physical_addresses)
		add_hex(options, sample->extras.physical_address, ADDRESS_DIGITS, text);
	if (options->shows_page_sizes) {
		format_page_size(sample->extras.data_page_size, text);
		end_cell(options, text);
	}
	text_unsigned(text, sample->extras.weight, options->separator ? 0 : NUMBER_WIDTH);
	end_cell(options, text);
	add_hex(options, data.source, options->separator ? 0 : SOURCE_DIGITS, text);
	text_format(text, "%s:%s\n", site->object ? site->object->long_name : "???",
		    site->symbol ? symbol_name(site->symbol) : "???");
}

static void print_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct lister *lister = data;
	size_t start = item * RECORDS_PER_SLICE;
	struct sample_cursor *cursor = sample_stream_seek(
		lister->stream, worker,
		(struct slice){ start, MIN(start + RECORDS_PER_SLICE, lister->length) });

	while (sample_cursor_next(cursor))
		print_access(lister->options, cursor, &rope->text);
}

static bool print_portion(void *data, size_t length)
{
	struct lister *lister = data;

	lister->length = length;
	output_in_parallel(lister->output, lister->stream->session->pool,
			   slice_count(length, RECORDS_PER_SLICE), print_slice, lister);
	return !lister->output->failure;
}

struct error *access_list_print(struct sample_stream *stream,
				const struct access_list_options *options, struct output *output)
{
	text_format(&output->text, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
		    options->shows_physical_addresses ? "PHYS ADDR, " : "",
		    options->shows_page_sizes ? "DATA PAGE SIZE, " : "");
	sample_stream_require(stream, DETAIL_SYMBOL);
	return sample_stream_run(stream, print_portion,
				 &(struct lister){ stream, options, output });
}
