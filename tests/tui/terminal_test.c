/* What reaches a terminal. The real UI runs in a tmux server of the test's own. */
#include "support/compiled.h"
#include "support/scheduled.h"

#define TMUX "tmux -u -f /dev/null -S tmux.socket "

static void start_shell(const char *command)
{
	run("LC_ALL=C.UTF-8 SHELL=/bin/sh " TMUX
	    "new-session -d -x 80 -y 24 'stty -g > before; trap : INT; %s; "
	    "echo status $?; stty -g > after; echo finished; sleep 60'",
	    command);
}

static void press(const char *keys)
{
	run(TMUX "send-keys %s", keys);
}

/* Returns the screen, with its colours and attributes. */
static const char *wait_for(const char *text)
{
	run("for i in $(seq 600); do " TMUX
	    "capture-pane -p | grep -qF -- '%s' && break; sleep 0.05; done; " TMUX
	    "capture-pane -p",
	    text);
	if (!strstr(last_result().out, text))
		fail_msg("no '%s' in:\n%s", text, last_result().out);
	return run(TMUX "capture-pane -pe").out;
}

static void assert_restored(const char *status)
{
	assert_contains(wait_for("finished"), status);
	assert_lacks(last_result().out, "Overhead");
	assert_rows("cmp before after && " TMUX "display -p '#{alternate_on} #{cursor_flag}'; " TMUX
		    "kill-server",
		    "0 1\n");
}

static void save_two_rows(struct recording *r)
{
	r->is_pipe = true;
	start_app(r);
	add_app_sample(r, "leaf", 3);
	add_app_sample(r, "walk", 1);
	save(r);
}

TEST(terminal_ui_is_the_default_and_follows_keys_and_size)
{
	save_two_rows(r);
	start_shell("cat perf.data | perch report");
	assert_contains(wait_for(" 1/2"), "\033[31m");
	press("Down");
	wait_for(" 2/2");
	run(TMUX "resize-window -x 100 -y 10");
	wait_for("sort                             2/2");
	assert_rows(TMUX "capture-pane -p | sed -n '10s/.* //p'", "2/2\n");
	press("L 5 0 Enter");
	wait_for("Limit: 50.00%");
	press("q");
	assert_restored("status 0");
}

TEST(terminal_ui_honours_no_color_and_ctrl_c)
{
	save_two_rows(r);
	start_shell("NO_COLOR=1 perch report");
	assert_lacks(wait_for(" 1/2"), "\033[31m");
	assert_contains(last_result().out, "7m");
	press("C-c");
	assert_restored("status 0");
}

TEST(terminal_is_restored_when_the_ui_is_killed)
{
	save_two_rows(r);
	write_text("wrapper", "echo $$ > pid; exec perch report");
	start_shell("sh wrapper");
	wait_for(" 1/2");
	run("kill -TERM $(cat pid)");
	assert_restored("status 143");
}

TEST(terminal_is_restored_when_a_mapped_file_is_cut)
{
	run("seq 300 | sed 's/.*/int f&(void) { return &; }/' > many.c && gcc -g -nostdlib "
	    "-static -Wl,-e,0 many.c -o many");
	save_sweep_of(r, "many", "<f");
	/* The perch on the PATH would blame its failure on whichever command runs then. */
	start_shell(BUILD_FOLDER "/perch report");
	wait_for(" 1/");
	run(": > many");
	press("a");
	assert_contains(wait_for("finished"), "perch: error: ");
	assert_restored("status 1\n");
}

TEST(terminal_ui_gives_way_to_text)
{
	save_two_rows(r);
	assert_refused("perch report --tui", "--tui needs a terminal");
	assert_refused("perch report --stats --keys q", "do not go with");
	write_text(".perfconfig", "[tui]\nreport = off\n");
	assert_contains(run("script -qec 'perch --no-pager report' /dev/null").out, "# Overhead");
}

/* What a terminal sends for a button. Its columns and rows count from 1. */
static void send_mouse(int button, int column, int row, bool is_release)
{
	run(TMUX "send-keys -l \"$(printf '\\033[<%d;%d;%d%c')\"", button, column + 1, row + 1,
	    is_release ? 'm' : 'M');
}

TEST(terminal_ui_takes_the_mouse_only_in_the_timeline)
{
	const char *const has_mouse = TMUX "display -p '#{mouse_any_flag}'";

	save_scheduled(r);
	start_shell("TERM=xterm-256color perch report --off-cpu");
	wait_for("offcpu-time");
	assert_rows(has_mouse, "0\n");
	press("v");
	wait_for("Timeline");
	assert_rows(has_mouse, "1\n");
	send_mouse(0, 39, 6, false);
	wait_for("+0.20s to +0.22s");
	send_mouse(0, 48, 6, true);
	wait_for("Range +0.20s to +0.40s");
	send_mouse(2, 40, 6, false);
	wait_for("Undone");

	/* Over a slow connection, the press and the release arrive together. */
	run(TMUX "send-keys -l \"$(printf '\\033[<0;50;7M\\033[<0;59;7m')\"");
	wait_for("Range +0.40s to +0.60s");
	press("C-c");
	wait_for("finished");
	assert_rows(has_mouse, "0\n");
	assert_restored("status 0");
}

#define PLAIN "\033[39m"
#define GREEN "\033[38;5;71m"
#define CYAN "\033[38;5;38m"
#define ON_PURPLE "\033[48;5;53m"

TEST(terminal_ui_colours_lanes_by_state_and_by_core_type)
{
	add_two_threads(r, false);
	set_core_pmus(r, (const char *[]){ "cpu_core", "cpu_atom", NULL });
	save(r);
	start_shell("TERM=xterm-256color perch report --no-children");
	wait_for("offcpu-time");
	press("Enter v");
	assert_contains(wait_for("Timeline"), ON_PURPLE "▇▇▇");
	press("m Enter c");

	const char *screen = wait_for("CPU 1");
	assert_lacks(screen, ON_PURPLE);
	assert_contains(screen, "▂▄▆█" PLAIN " cpu_core  " CYAN "▂▄▆█" PLAIN " cpu_atom");
	assert_contains(strstr(screen, "CPU 0"), GREEN "███");
	assert_lacks(strstr(screen, "CPU 1"), GREEN);
	assert_contains(strstr(screen, "CPU 1"), CYAN "▆███");
	press("C-c");
	assert_restored("status 0");
}

/* Returns the 256-colour code in force where the text first appears. */
static long color_of(const char *screen, const char *text)
{
	const char *end = strstr(screen, text), *color = NULL;

	assert_non_null(end);
	for (const char *at = screen; (at = strstr(at, "38;5;")) && at < end; at++)
		color = at + strlen("38;5;");
	return color ? strtol(color, NULL, 10) : 0;
}

static bool is_blue(long color)
{
	return color == 69 || color == 75 || color == 111;
}

TEST(terminal_ui_colours_off_cpu_time_apart_in_flame_graphs)
{
	save_scheduled(r);
	start_shell("TERM=xterm-256color perch report --wall -s comm");
	wait_for("wall-time");
	press("g");

	const char *screen = wait_for("▏middle");
	assert_true(is_blue(color_of(screen, "▏middle")));
	assert_false(is_blue(color_of(screen, "▏leaf")));
	press("W");
	assert_false(is_blue(color_of(wait_for("cpu-clock"), "▏walk")));
	press("Tab");
	assert_true(is_blue(color_of(wait_for("offcpu-time"), "▏walk")));
	press("C-c");
	assert_restored("status 0");
}

#define CONTROLS "\033[31m\001B\a\177\xc2\x9b"

static const char *const views[] = {
	"report --header -I -v",
	"report --tasks",
	"report --mmaps",
	"report --stats",
	"report --format json",
	"report --format csv",
	"report --html -",
	"report --keys E",
	"report --keys '!'",
	"report --keys gw",
	"report --keys v",
	"annotate",
	"annotate --stdio2",
	"annotate --source-only",
	"annotate --data-type",
	"diff -v perf.data perf.data",
	"diff --format json perf.data perf.data",
	"diff --html - perf.data perf.data",
	"doctor",
	"evlist -v",
	"export",
	"export --format svg",
};

/* Its event, thread, binaries, source file and function all have control characters. */
static void save_odd_names(struct recording *r)
{
	write_text("odd.c", "#line 1 \"gone\\033[m\\302\\233.c\"\n"
			    "int odd(int *at) { return *at; }\n");
	run("gcc -O1 -g -nostdlib -static -e odd -o odd odd.c");

	u64 start = symbol_extent("odd", "odd").start;
	run("objcopy --redefine-sym 'odd=odd" CONTROLS "' odd 'odd" CONTROLS "'");
	r->has_stacks = true;
	put_string(feature(r, FEATURE_HOSTNAME), "host" CONTROLS);
	add_event(r, (struct event_spec){ "event" CONTROLS });
	start_binary(r, "odd" CONTROLS);
	add_mmap(r, TEST_PID, 0x5000, 0x1000, 0, "/missing" CONTROLS, 1);
	add_sample(r, (struct sample_spec){ .ip = start, .period = 2 });
	add_sample(r, (struct sample_spec){ .ip = 0x5008 });
	save(r);
}

TEST(terminal_gets_no_control_character_from_any_view)
{
	save_odd_names(r);
	array_each (view, views) {
		run("LC_ALL=C.UTF-8 perch %s > out 2>&1 && tr -d '\\t\\n' < out", *view);
		if (!*last_result().out || !string_is_printable(last_result().out))
			fail_msg("perch %s printed:\n%s", *view, run("cat -v out").out);
	}
	assert_lacks(run("mv perf.data '\xc2\x9b'; perch report -i '\xc2\x9b' --html -").out,
		     "\xc2\x9b");
	assert_contains(last_result().out, "\"name\":\"??\"");
}

TEST(terminal_hears_of_a_failed_write_in_any_view)
{
	save_odd_names(r);
	array_each (view, views) {
		run_failing(1, "perch %s > /dev/full", *view);
		assert_notice("No space left");
	}
	assert_refused("perch report --html /dev/full", "No space left");
	assert_refused("perch export --format pprof -o /dev/full", "No space left");
	assert_contains(run("trap '' XFSZ; (ulimit -f 0; perch report -q --keys P) | cat; ls").out,
			"Cannot write perch.view.0: File too large");
	assert_lacks(last_result().out, "\nperch.view.0\n");
}
