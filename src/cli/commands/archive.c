#include "analysis/archive/contents.h"
#include "base/file.h"
#include "cli/commands/input.h"
#include "cli/options/listing_options.h"
#include "cli/terminal/output_file.h"

struct archiving {
	struct input input;
	struct archive_options options;
	struct listing_options listing;
	const char *path;
	bool quiet;

	struct tar_options tar;
	struct archive_contents contents;
	u64 size;
};

#define AT(member) offsetof(struct archiving, member)

static const struct option rows[] = {
	{ 'o', "output", VALUE("FILE", option_string, AT(path)),
	  "the archive: NAME.tar.zst, .tar.gz, .tar.xz, .tar, or - (the recording's name with "
	  ".tar.zst)" },
	{ 0, "sources", FLAG(AT(options.has_sources)),
	  "pack the source files of the sampled functions too" },
	{ 0, "include-private", FLAG(AT(options.includes_private)),
	  "trust the recording, and pack any private files and kernel addresses that it leads to" },
	{ 'q', "quiet", FLAG(AT(quiet)), "do not list what was packed and what was not" },
	{ 0, "all", SWITCH(option_only_on, 0), "pack the recording itself (always so)" },
	{ 0 },
};

static bool goes_to_standard_output(const struct archiving *job)
{
	return string_equals(job->path, "-");
}

static const char *default_path(struct input *input)
{
	const char *recording = input->opening.session.path;
	int length = (int)strlen(recording);

	while (length > 1 && recording[length - 1] == '/')
		length--;
	return string_equals(recording, "-")
		       ? "perf.data.tar.zst"
		       : arena_format(&input->arena, "%.*s.tar.zst", length, recording);
}

static struct error *write_tar(struct archiving *job, int fd)
{
	struct tarball_writer *writer;
	struct error *error = tarball_writer_open(&writer, fd, &job->tar)
				      ?: archive_contents_write(&job->contents, writer,
								&job->input.progress.progress);

	error = error ?: reader_check_unchanged(&job->input.workspace.session->reader);
	return tarball_writer_close(writer, error, &job->size);
}

static struct error *write_archive(struct archiving *job)
{
	struct output_file file;

	job->tar.threads = job->input.jobs;
	job->tar.is_private =
		job->contents.is_private || workspace_is_private(&job->input.workspace);
	if (goes_to_standard_output(job))
		return error_within(write_tar(job, STDOUT_FILENO), "standard output");
	TRY(output_file_open_archive(&file, job->path, job->tar.is_private));
	return output_file_close(&file,
				 error_within(write_tar(job, file.output.fd), "%s", job->path));
}

static void format_size(u64 bytes, int width, struct text *text)
{
	if (bytes < 1 << 20)
		text_format(text, "%*.1f kB", width, (double)bytes / (1 << 10));
	else
		text_format(text, "%*.1f MB", width, (double)bytes / (1 << 20));
}

static void list_packed(const struct archiving *job, struct text *text)
{
	size_t count = 0;

	vector_each (file, &job->contents.files) {
		if (!file->kind)
			continue;
		count++;
		format_size(file->entry.size, 7, text);
		text_format(text, "  %-15s ", file->kind);
		text_printable(text, file->subject);
		text_char(text, '\n');
	}
	text_format(text, "Packed %zu file%s into ", count, count == 1 ? "" : "s");
	text_printable(text, goes_to_standard_output(job) ? "standard output" : job->path);
	text_add(text, " (");
	format_size(job->size, 0, text);
	text_char(text, ')');
	if (job->tar.is_private && !goes_to_standard_output(job))
		text_add(text, ", which only you may read");
	text_char(text, '.');
}

static void list_omitted(const struct archiving *job, struct text *text)
{
	text_add(text, "not packed:");
	vector_each (file, &job->contents.omitted) {
		bool is_repeated = file > job->contents.omitted.items &&
				   string_equals(file->reason, file[-1].reason);

		text_format(text, "\n  %-15s ", file->kind);
		text_printable(text, file->subject);
		text_add(text, ": ");
		text_printable(text, is_repeated ? "as for the line above" : file->reason);
	}
}

static void report(const struct archiving *job, struct invocation *invocation)
{
	AUTO_TEXT struct text packed = { 0 }, omitted = { 0 };

	list_packed(job, &packed);
	if (goes_to_standard_output(job))
		notices_add(&invocation->notices, (struct notice){ NOTICE_INFO }, "packed:\n%s",
			    text_string(&packed));
	else if (!job->quiet)
		text_format(&invocation->output.text, "%s\n", text_string(&packed));
	list_omitted(job, &omitted);
	if (job->contents.omitted.count)
		notices_add(&invocation->notices, (struct notice){ NOTICE_NO_SYMBOLS }, "%s",
			    text_string(&omitted));
}

static struct error *settle(struct archiving *job, struct invocation *invocation)
{
	invocation->quiet = job->quiet;
	for (char **word = invocation->words; *word; word++)
		vector_push(&job->input.paths, *word);
	if (job->input.paths.count > 1)
		return error_create("an archive holds one recording; its own name goes after -o");
	TRY(listing_options_settle(&job->listing, false));
	job->input.opening.sources = job->listing.sources;
	job->input.opening.may_read_again = true;
	job->input.opening.session.shows_inlined = false;
	if (job->path && goes_to_standard_output(job) && invocation->stdout_is_terminal)
		return error_create("-o -: an archive is not for a terminal; redirect it");
	return job->path ? tar_compression_of(job->path, &job->tar.compression) : NULL;
}

static struct error *parse_and_pack(struct invocation *invocation, struct archiving *job)
{
	const struct option_table tables[] = {
		{ rows, job },
		{ input_options, &job->input,
		  "input force symfs search-dir vmlinux kallsyms ignore-vmlinux jobs buildid.dir" },
		{ listing_option_rows, &job->listing, "prefix prefix-strip" },
		{ 0 },
	};
	struct workspace *workspace = &job->input.workspace;
	bool done = false;

	TRY(command_parse(invocation, &(struct option_set){ tables, "unpack exclude-buildids" },
			  &done));
	if (done)
		return NULL;
	TRY(settle(job, invocation));
	TRY(input_open(&job->input, invocation));
	job->path = job->path ?: default_path(&job->input);
	if (paths_are_same_file(job->path, job->input.opening.session.path))
		return error_create("%s is the recording, so it is not replaced", job->path);
	input_start_progress(&job->input, invocation);

	struct profile_needs needs = archive_needs(workspace_header(workspace));
	TRY(workspace_load_unselected(workspace, &needs));
	TRY(archive_contents_init(&job->contents, &workspace->profile, &workspace->sources,
				  &job->options));
	TRY(write_archive(job));
	progress_line_stop(&job->input.progress);
	debuginfod_add_notices(workspace->session->search.servers, &invocation->notices);
	report(job, invocation);
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct archiving job = { input_defaults(), .listing = listing_options_defaults() };
	struct error *error = parse_and_pack(invocation, &job);

	archive_contents_deinit(&job.contents);
	input_close(&job.input);
	return error;
}

const struct command archive_command = {
	"archive",
	"[RECORDING]",
	"pack a recording with all the files that its analysis needs",
	run,
};
