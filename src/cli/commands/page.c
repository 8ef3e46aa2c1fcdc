#include "cli/commands/page.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/file.h"
#include "cli/terminal/output_file.h"
#include "view/web/web.h"

#define SUFFIX ".html"
#define AT(member) offsetof(struct page_options, member)

const struct option page_option_rows[] = {
	{ 0, "html", VALUE("FILE", option_string, AT(path)),
	  "write the graphical browser, as one page that works offline" },
	{ 0, "gtk", FLAG(AT(opens)), "open that page with $BROWSER or xdg-open" },
	{ 0 },
};

static struct error *write_page(const char *path, json_t *page, bool is_private)
{
	struct output_file file;

	TRY(output_file_open(&file, path, is_private));
	web_print_page(page, &file.output);
	return output_file_close(&file, NULL);
}

/* The path is an argument of the shell, and never a part of its command. */
static bool run_opener(const char *opener, const char *path)
{
	const char *mark = strstr(opener, "%s");
	AUTO_FREE char *command =
		mark ? string_format("%.*s\"$1\"%s", (int)(mark - opener), opener, mark + 2)
		     : string_format("%s \"$1\"", opener);
	char *const argv[] = { "sh", "-c", command, "sh", (char *)path, NULL };
	int status;
	pid_t child;

	return posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) == 0 &&
	       waitpid(child, &status, 0) == child && status == 0;
}

/* By custom, $BROWSER is a list of commands to try, in which %s stands for the page. */
static struct error *open_page(const char *path)
{
	const char *chosen = getenv("BROWSER");
	const char *list = chosen && *chosen ? chosen : "xdg-open";
	AUTO_FREE char *whole_path = realpath(path, NULL);
	AUTO_FREE char *openers = string_copy(list);

	for (char *rest = openers, *opener; whole_path && (opener = strsep(&rest, ":"));) {
		if (*opener && run_opener(opener, whole_path))
			return NULL;
	}
	return error_create("'%s' could not open %s; open it yourself, or set BROWSER", list, path);
}

/* The file stays, as a browser may read it long after its opener has ended. */
static struct error *open_privately(json_t *page, struct notices *notices)
{
	AUTO_FREE char *path = file_temporary_template(SUFFIX);
	AUTO_CLOSE int fd = mkostemps(path, strlen(SUFFIX), O_CLOEXEC);
	struct output output = { fd };

	if (fd < 0)
		return error_from_errno("cannot write %s", path);
	web_print_page(page, &output);
	TRY(error_within(output_finish(&output), "%s", path));
	notices_add(notices, (struct notice){ NOTICE_INFO }, "the page is %s", path);
	return open_page(path);
}

static struct error *deliver(const struct page_options *options, json_t *page, bool is_private,
			     struct invocation *invocation)
{
	const char *path = options->path;

	if (!path)
		return open_privately(page, &invocation->notices);
	if (string_equals(path, "-") && options->opens)
		return error_create("--gtk cannot open a page on standard output");
	if (string_equals(path, "-")) {
		web_print_page(page, &invocation->output);
		return NULL;
	}
	TRY(write_page(path, page, is_private));
	return options->opens ? open_page(path) : NULL;
}

struct error *page_show_report(const struct page_options *options, const struct query *query,
			       struct input *input, struct invocation *invocation)
{
	const char *first = path_base(input->workspace.session->reader.name);
	size_t more = input->opening.session.further_count;
	AUTO_FREE char *name =
		more ? string_format("%s and %zu more", first, more) : string_copy(first);
	json_auto_t *page = web_describe_report(&input->workspace, query, name);

	progress_line_stop(&input->progress);
	return deliver(options, page, workspace_is_private(&input->workspace), invocation);
}

struct error *page_show_diff(const struct page_options *page_options,
			     const struct diff_workspace *recordings,
			     const struct comparison_options *options,
			     struct invocation *invocation)
{
	json_auto_t *page = NULL;
	bool is_private = false;

	for (size_t i = 0; i < recordings->count; i++)
		is_private |= workspace_is_private(&recordings->workspaces[i]);
	TRY(web_describe_diff(recordings, options, &page));
	return deliver(page_options, page, is_private, invocation);
}
