/* `make install`, and the man pages and completion that it installs. */
#include "support/test.h"
#include "version.h"

/* The man pages and the completion, as the build has generated them. */
#define SHARE BUILD_FOLDER "/share"

/* Installing reconfigures a build, so the test makes its own, with the products of the real one. */
static void copy_build(void)
{
	run("meson setup build '%1$s' && cp '%2$s/perch' build && cd '%2$s/packaging' && "
	    "cp -R man1 perch _perch ~/build/packaging",
	    SOURCE_FOLDER, BUILD_FOLDER);
}

/* `-o all` keeps make from compiling. */
static void make(const char *words)
{
	run("MAKEFLAGS= make -s -C '" SOURCE_FOLDER "' -o all BUILD=\"$PWD/build\" %s", words);
	assert_string_equal(last_result().err, "");
}

#define STAGED "DESTDIR=\"$PWD/the stage\" PREFIX=/opt "

/* Sets $commands from what `perch --help` says, which the generators have no part in. */
#define COMMANDS "commands=$(perch --help | sed -n 's/^  \\([a-z][a-z0-9-]*\\) .*/\\1/p'); "

/* The long options in the help of $command, one a line. */
#define OPTIONS "perch $command --help | sed -n 's/^  \\(-., \\|    \\)\\(--[^ []*\\).*/\\2/p'"

TEST(install_puts_a_working_perch_under_the_prefix)
{
	save_one_sample(r);
	copy_build();
	make(STAGED "install");
	assert_rows("'the stage/opt/bin/perch' report -s sym", "100.00% [.] leaf\n");
	assert_rows("cd 'the stage' && ls && cd opt/share && stat -c %a ../bin/perch "
		    "man/man1/perch.1 man/man1/perch-report.1 bash-completion/completions/perch "
		    "zsh/site-functions/_perch doc/perch/README.md doc/perch/docs/report.md",
		    "opt\n755\n644\n644\n644\n644\n644\n644\n");
	run("diff -r -x doc 'the stage/opt/share' '" SHARE "'");
}

TEST(install_takes_a_folder_for_each_part)
{
	copy_build();
	make(STAGED "install BINDIR=/b MANDIR=/opt/m DOCDIR=/d BASHDIR=/opt/x/y ZSHDIR=/z");
	assert_rows("cd 'the stage' && find . -name 'perch.1' -o -name '*perch' -o -name LICENSE | "
		    "sort",
		    "./b/perch\n./d/LICENSE\n./opt/m/man1/perch.1\n./opt/x/y/perch\n./z/_perch\n");
}

TEST(install_is_undone_without_touching_other_files_or_installations)
{
	copy_build();
	make(STAGED "install");
	make("install 'PREFIX=~/local'");
	write_text("the stage/opt/share/man/man1/perch-other.1", ".TH OTHER 1\n");
	make(STAGED "uninstall");
	make(STAGED "uninstall");
	assert_rows("cd 'the stage' && find opt -type f -o -name docs",
		    "opt/share/man/man1/perch-other.1\n");
	assert_rows("local/bin/perch --version", "perch " PERCH_VERSION "\n");
}

TEST(install_package_has_the_version_of_the_program)
{
	assert_contains(run("head -n 1 " SOURCE_FOLDER "/debian/changelog").out,
			"perch (" PERCH_VERSION ")");
}

TEST(install_man_pages_are_sound_and_have_every_option)
{
	assert_rows("mandoc -T lint -W warning " SHARE "/man/man1/*", "");
	assert_rows(COMMANDS
		    "for command in '' $commands; do "
		    "mandoc -T ascii " SHARE "/man/man1/perch${command:+-}$command.1 | "
		    "sed 's/.\\x08//g' > page$command; "
		    "for option in $(" OPTIONS "); do "
		    "grep -qE -- \"^ *(-., )?$option\\b\" page$command || echo no $option; "
		    "done; grep -q \"perch-$command\" page || echo no $command; done",
		    "");
	assert_contains(run("cat pagereport").rows, "\n-s, --sort KEYS\nwhat makes a row");
	assert_contains(last_result().rows, "Configuration key: report.sort_order\n");
	assert_contains(last_result().rows, " srcline ");
	assert_contains(last_result().rows, "'<Down>a'");
}

TEST(install_completion_offers_every_option_and_only_what_is_taken)
{
	write_text("check",
		   ". " SHARE "/bash-completion/completions/perch; declare -A values\n" COMMANDS
		   "for command in $commands; do _perch_table $command\n"
		   "for option in $(" OPTIONS "); do\n"
		   "  [[ \" $options\" == *\" $option \"* ]] || echo no $option; done\n"
		   "words=$(printf '%s\\n' $options | grep -e ^--no-)\n"
		   "for option in ${!values[@]}; do set -- ${values[$option]}\n"
		   "  [[ $2 == choice && $option == --* ]] && shift 2 &&\n"
		   "    words+=\" ${*/#/$option=}\"; done\n"
		   "perch $command $words --help > /dev/null || echo $command refuses; done\n");
	assert_rows("bash check", "");
	assert_string_equal(last_result().err, "");
}

static const struct {
	const char *typed, *completed;
} completions[] = {
	{ "rep\t", "report" },
	{ "--no-pag\tann\t", "--no-pager annotate" },
	{ "--buildid-dir fo\tin\t scr\t", "--buildid-dir folder/inner script" },
	{ "help doc\t", "help doctor" },
	{ "report --hier\t--no-chi\t", "report --hierarchy --no-children" },
	{ "report -s srcfi\t", "report -s srcfile" },
	{ "report --sort=dso,typeo\t", "report --sort=dso,typeoff" },
	{ "report -ns +srcf\t", "report -ns +srcfile" },
	{ "top -ssrcf\t", "top -ssrcfile" },
	{ "script -F hw:comm,-brstacks\t", "script -F hw:comm,-brstacksym" },
	{ "report --format j\t", "report --format json" },
	{ "export --format=s\t", "export --format=svg" },
	{ "report --hybrid-merge=t\t", "report --hybrid-merge=total" },
	{ "report -g --hier\t", "report -g --hierarchy" },
	{ "report -g flat,0.5,srcl\t", "report -g flat,0.5,srcline" },
	{ "report -i bef\t", "report -i before it.data" },
	{ "report --input=bef\t", "report --input=before it.data" },
	{ "report --max-stack bef\t", "report --max-stack bef" },
	{ "diff -c rat\tbef\taft\t", "diff -c ratio before it.data after.data" },
	{ "annotate --percent-type global-h\t", "annotate --percent-type global-hits" },
	{ "buildid-l\t--with\t-i aft\t", "buildid-list --with-hits -i after.data" },
	{ "config --sy\taft\t", "config --system aft" },
	{ "script --show-on\t--switch-on aft\t", "script --show-on-off-events --switch-on aft" },
	{ "mem reco\t--phys\t-t s\t", "mem record --phys-data -t store" },
	{ "c2\treco\t-- mkfif\taft\t", "c2c record -- mkfifo after.data" },
	{ "record -j u,ind_j\t", "record -j u,ind_jmp" },
	{ "record -e page-f\t", "record -e page-faults" },
	{ "record -g -- mkfif\taft\t", "record -g -- mkfifo after.data" },
	{ "record -F 99 ./app --freq\t aft\t", "record -F 99 ./app --freq after.data" },
};

/* Types each line into an interactive shell, in which `perch` only notes its arguments. */
static void assert_completes(const char *shell, const char *start)
{
	AUTO_TEXT struct text keys = { 0 };
	AUTO_TEXT struct text expected = { 0 };

	run("mkdir -p folder/inner && touch 'before it.data' after.data fool");
	text_format(&keys, "%s\nperch() { echo \"$*\" | sed 's|/ | |' >> lines; }\n", start);
	array_each (completion, completions) {
		text_format(&keys, "perch %s\n", completion->typed);
		text_format(&expected, "%s\n", completion->completed);
	}
	text_add(&keys, "exit\n");
	write_text("keys", text_string(&keys));
	run("TERM=vt100 SHELL=/bin/sh INPUTRC=/dev/null timeout 120 script -qc '%s' /dev/null < "
	    "keys",
	    shell);
	assert_rows("cat lines", text_string(&expected));
}

TEST(install_completion_works_in_bash)
{
	assert_completes("bash --norc", ". " SHARE "/bash-completion/completions/perch");
}

TEST(install_completion_works_in_zsh)
{
	assert_completes("zsh -f", "fpath+=" SHARE "/zsh/site-functions; "
				   "autoload compinit; compinit -uD");
}
