/* Asking a JVM for its map. The JVM and jcmd are imitations. */
#include <unistd.h>

#include "support/kernel.h"

#define NAMES "perch report -q -F sym | grep -o 'asked.*'"

/* It spins in anonymous memory until it is killed. An argument names the feature that it lacks. */
static const char jvm_source[] =
	"#define _GNU_SOURCE\n"
	"#include <fcntl.h>\n"
	"#include <pthread.h>\n"
	"#include <signal.h>\n"
	"#include <stdio.h>\n"
	"#include <string.h>\n"
	"#include <sys/mman.h>\n"
	"#include <unistd.h>\n"
	"void handle(int signal) {}\n"
	"int main(int argc, char **argv) {\n"
	"	const char *lacks = argv[argc - 1];\n"
	"	unsigned *code = mmap((void *)0x10000000, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, "
	"-1, 0);\n"
	"	pthread_t thread;\n"
	"#ifdef __aarch64__\n"
	"	*code = 0x14000000;\n"
	"#else\n"
	"	*code = 0xfeeb;\n"
	"#endif\n"
	"	__builtin___clear_cache(code, code + 1);\n"
	"	alarm(100);\n"
	"	if (strcmp(lacks, \"handler\"))\n"
	"		signal(SIGQUIT, handle);\n"
	"	if (strcmp(lacks, \"counters\"))\n"
	"		mmap(0, 4096, PROT_READ, MAP_SHARED, open(\"hsperfdata_x\", O_RDONLY), "
	"0);\n"
	"	pthread_create(&thread, 0, (void *(*)(void *))code, 0);\n"
	"	if (strcmp(lacks, \"dispatcher\"))\n"
	"		pthread_setname_np(pthread_self(), \"Signal Dispatch\");\n"
	"	printf(\"%d\\n\", getpid());\n"
	"	fflush(stdout);\n"
	"	for (;;)\n"
	"		pause();\n"
	"}\n";

static void build_jdk(void)
{
	need_recording();
	write_text("java.c", jvm_source);
	write_text("hsperfdata_x", "counters");
	run("umask 022; chmod 755 .; mkdir -p jdk/bin jdk/lib/server && "
	    "cc -shared -x c /dev/null -o jdk/lib/server/libjvm.so && "
	    "cc -pthread java.c -Wl,--no-as-needed $PWD/jdk/lib/server/libjvm.so -o jdk/bin/java");
	write_text("jdk/bin/jcmd",
		   "#!/bin/sh\n"
		   "kill -QUIT $1\n"
		   "echo \"0x10000000 0x1000 asked for $2 by $(id -u)$JAVA_TOOL_OPTIONS\" "
		   ">/tmp/perf-$1.map\n");
	run("chmod 755 jdk/bin/jcmd; chmod 644 hsperfdata_x");
}

/* Records a running JVM, which must survive that. The map that is left in /tmp is moved to "map".
 */
static void record_jvm(const char *jvm, const char *before, const char *options)
{
	run("rm -f pid map; %s >pid & until [ -s pid ]; do sleep 0.01; done; pid=$(cat pid); %s "
	    "JAVA_TOOL_OPTIONS=leaked perch record -e cpu-clock:u -F 500 %s -p $pid sh -c "
	    "'t() { cut -d\")\" -f2 /proc/$0/stat | cut -d\" \" -f13; }; goal=$(($(t) + 3)); "
	    "while [ $(t) -lt $goal ]; do sleep 0.01; done' $pid; "
	    "touch map; mv /tmp/perf-$pid.map map 2>/dev/null; "
	    "grep -q 'State:.[RS]' /proc/$pid/status && kill $pid",
	    jvm, before, options);
}

static void assert_asked_by(uid_t user)
{
	AUTO_FREE char *expected = string_format("asked for Compiler.perfmap by %u\n", user);

	assert_lacks(last_result().err, "JVM");
	assert_rows(NAMES, expected);
}

static void assert_not_asked(const char *reason)
{
	assert_notice(reason);
	assert_notice("Compiler.perfmap` yourself, or start java with");
	assert_rows("cat map", "");
}

TEST(jvm_is_asked_for_its_map_at_the_end)
{
	build_jdk();
	record_jvm("jdk/bin/java", "", "");
	assert_asked_by(geteuid());
	record_jvm("jdk/bin/java", "echo 0x10000000 0x1000 old >/tmp/perf-$pid.map;", "");
	assert_asked_by(geteuid());
	record_jvm("jdk/bin/java",
		   "echo 10000000 1000 stale >/tmp/perf-$pid.map; touch -d yesterday "
		   "/tmp/perf-$pid.map;",
		   "");
	assert_asked_by(geteuid());
	record_jvm("jdk/bin/java", "", "--no-jcmd");
	assert_rows("cat map", "");
}

TEST(jvm_that_ends_with_the_recording_is_asked_while_it_lives)
{
	build_jdk();
	run("perch record -e cpu-clock:u -F 500 sh -c 'jdk/bin/java & echo $! >pid; "
	    "until [ -s /tmp/perf-$!.map ]; do kill -0 $! || exit; sleep 0.05; done; "
	    "sleep 0.3; kill $!; wait'; rm /tmp/perf-$(cat pid).map");
	assert_contains(run(NAMES).rows, "asked for Compiler.perfmap");
}

TEST(jvm_that_is_not_ready_gets_no_signal)
{
	build_jdk();
	record_jvm("jdk/bin/java handler", "", "");
	assert_not_asked("does not listen");
	record_jvm("jdk/bin/java dispatcher", "", "");
	assert_not_asked("does not listen");
	record_jvm("jdk/bin/java counters", "", "");
	assert_not_asked("whether it may be attached to");
	run("cp jdk/bin/java host");
	record_jvm("./host", "", "");
	assert_not_asked("embedded in another program");
}

TEST(jvm_keeps_the_map_of_its_agent)
{
	build_jdk();
	record_jvm("jdk/bin/java", "echo 10000000 1000 agent >/tmp/perf-$pid.map;", "");
	assert_rows("cat map", "10000000 1000 agent\n");
}

/* A jcmd that this machine has on its PATH is not to be found. */
#define ONLY_ON_PATH(folder)                                                                       \
	"mkdir -p tools; ln -sf $(which perch sh cut sleep touch mv grep) tools; "                 \
	"PATH=$PWD/tools:" folder ";"

TEST(jvm_is_not_asked_through_a_program_that_others_can_change)
{
	build_jdk();
	run("mkdir -m 755 safe; cp -p jdk/bin/jcmd safe; chmod 777 jdk/bin");
	record_jvm("jdk/bin/java", ONLY_ON_PATH("$PWD/jdk/bin:safe"), "");
	assert_not_asked("there is no jcmd");
	record_jvm("jdk/bin/java", ONLY_ON_PATH("$PWD/safe"), "");
	assert_asked_by(geteuid());
}

TEST(jvm_of_another_user_is_asked_as_that_user_and_not_with_their_jcmd)
{
	const char *jvm = "setpriv --reuid 65534 --regid 65534 --clear-groups jdk/bin/java";

	if (geteuid())
		skip_because("only root can start another user's program");
	build_jdk();
	record_jvm(jvm, "", "");
	assert_asked_by(65534);
	run("chown 65534 jdk/bin/jcmd");
	record_jvm(jvm, ONLY_ON_PATH(""), "");
	assert_not_asked("there is no jcmd");
}

TEST(jvm_that_does_not_answer_is_given_up)
{
	build_jdk();
	write_text("jdk/bin/jcmd", "#!/bin/sh\nexit 1\n");
	record_jvm("jdk/bin/java", "", "");
	assert_not_asked("failed, as it does before Java 17");

	write_text("jdk/bin/jcmd",
		   "#!/bin/sh\ncd /proc/$1/cwd; touch .attach_pid$1; exec sleep 600\n");
	record_jvm("jdk/bin/java", "", "");
	assert_not_asked("got no answer in 10 seconds");
	assert_lacks(run("ls -A").out, ".attach_pid");
}
