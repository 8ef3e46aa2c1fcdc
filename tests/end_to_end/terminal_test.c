/* The real terminal UI, in a tmux server of the test's own. */
#include "support/test.h"

#define TMUX "tmux -u -f /dev/null -S tmux.socket "

static void start_shell(const char *command)
{
	assert_int_equal(run("LC_ALL=C.UTF-8 SHELL=/bin/sh " TMUX
			     "new-session -d -x 80 -y 24 'stty -g > before; trap : INT; %s; "
			     "echo status $?; stty -g > after; echo finished; sleep 60'",
			     command)
				 .status,
			 0);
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

TEST(terminal_ui_gives_way_to_text)
{
	save_two_rows(r);
	assert_refused("perch report --tui", "--tui needs a terminal");
	assert_refused("perch report --stats --keys q", "do not go with");
	write_text(".perfconfig", "[tui]\nreport = off\n");
	assert_contains(run("script -qec 'perch --no-pager report' /dev/null").out, "# Overhead");
}
