#include "view/export/document.h"

#include "view/export/csv.h"

enum {
	ROWS_PER_SLICE = 256
};

void document_init(struct document *document, enum data_format format, struct output *output,
		   struct pool *pool)
{
	json_init();
	*document = (struct document){ format, output, pool };
}

json_t *document_recordings(const struct session *session)
{
	json_t *names = json_pack("[o]", json_of_path(session->reader.name));

	for (size_t i = 0; i < session->options.further_count; i++)
		json_array_append_new(names, json_of_path(session->options.further_paths[i]));
	return names;
}

void document_begin(struct document *document, const char *kind, json_t *recordings,
		    json_t *columns)
{
	json_t *members = json_pack("{s:i, s:s, s:o}", "version", DOCUMENT_VERSION, "kind", kind,
				    "recordings", recordings);

	document->columns = columns;
	if (document->format == FORMAT_JSON) {
		json_open_list(members, "tables", &document->output->text);
		return;
	}
	csv_write_header(columns, &document->output->text);
	json_decref(members);
}

struct rows {
	const struct document *document;
	size_t count;
	row_writer *write;
	const void *data;
};

static void write_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct rows *rows = data;
	struct slice slice = slice_at(item, rows->count, ROWS_PER_SLICE);

	for (size_t i = slice.start; i < slice.end; i++) {
		if (rows->document->format == FORMAT_JSON)
			json_start_item(i, &rope->text);
		rows->write(rows->document, rows->data, i, &rope->text);
	}
}

void document_add_rows(struct document *document, json_t *members, size_t count, row_writer *write,
		       const void *data)
{
	struct rows rows = { document, count, write, data };
	struct text *text = &document->output->text;

	if (document->format == FORMAT_JSON) {
		json_start_item(document->tables++, text);
		json_open_list(json_incref(members), "rows", text);
	}
	output_in_parallel(document->output, document->pool, slice_count(count, ROWS_PER_SLICE),
			   write_slice, &rows);
	if (document->format == FORMAT_JSON)
		json_close_list(NULL, text);
	json_decref(members);
}

void document_add_thread_counts(struct document *document, const struct thread_table *table)
{
	document->thread_counts = json_array();
	vector_each (cell, &table->cells) {
		const struct thread_row *row = &table->rows.items[cell->key.row];

		json_array_append_new(
			document->thread_counts,
			json_pack("{s:i, s:i, s:o, s:o}", "pid", row->key.pid, "tid", row->key.tid,
				  "event",
				  json_of_string(table->events->all.items[cell->key.event].name),
				  "count", json_of_count(cell->count)));
	}
}

void document_end(struct document *document, const struct notices *notices)
{
	json_decref(document->columns);
	if (document->format != FORMAT_JSON)
		return;

	json_close_list(json_pack("{s:o*, s:o}", "thread_counts", document->thread_counts,
				  "notices", json_of_notices(notices)),
			&document->output->text);
	text_char(&document->output->text, '\n');
}

static json_t *unpadded(const char *label)
{
	label += strspn(label, " ");

	size_t length = strlen(label);
	while (length && label[length - 1] == ' ')
		length--;
	return json_of_bytes(label, length);
}

/* NULL if the label does not start with one. */
static const char *mode_of(const char *label)
{
	static const char *const modes[][2] = {
		{ "[.] ", "user" },	  { "[k] ", "kernel" },	      { "[H] ", "hypervisor" },
		{ "[u] ", "guest_user" }, { "[g] ", "guest_kernel" },
	};

	array_each (mode, modes) {
		if (label && string_starts(label, (*mode)[0]))
			return (*mode)[1];
	}
	return NULL;
}

/* A tracepoint's field may have any name, such as that of a key, in any bytes. */
static json_t *name_of(const struct field *field, const char *suffix)
{
	AUTO_FREE char *name = field->trace.name
				       ? string_format("trace.%s%s", field->trace.name, suffix)
				       : string_format("%s%s", field->key->name, suffix);

	return json_of_string(name);
}

void document_put_key(json_t *object, const struct field *field, const char *label)
{
	bool has_mode = field->key->order == BY_TEXT_AFTER_MODE;
	const char *mode = has_mode ? mode_of(label) : NULL;
	json_auto_t *name = name_of(field, "");

	/* Several tracepoints may have a field of one name, which only the row's own fills. */
	if (key_is_filler(field->key) ||
	    json_string_length(json_object_get(object, json_string_value(name))))
		return;
	json_put(object, json_string_value(name),
		 label ? unpadded(label + (mode ? strlen("[k] ") : 0)) : json_null());
	if (has_mode) {
		json_auto_t *mode_name = name_of(field, "_mode");

		json_put(object, json_string_value(mode_name),
			 mode ? json_string(mode) : json_null());
	}
}

json_t *document_unit_of(const struct event *event)
{
	return json_string(event_counts_nanoseconds(event) ? "ns" : "events");
}
