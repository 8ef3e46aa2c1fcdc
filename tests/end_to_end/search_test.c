/* The further places that binaries and their symbols come from. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/file.h"
#include "support/compiled.h"
#include "support/test.h"

static void save_loop(struct recording *r)
{
	assemble_loop();
	add_event(r, (struct event_spec){ "cycles" });
	start_binary(r, "loop");
	add_sample(r, (struct sample_spec){ .ip = LOOP_ADD });
	save(r);
}

TEST(search_reads_mini_debug_info)
{
	save_loop(r);
	assert_rows("objcopy --only-keep-debug loop mini && objcopy -g mini && xz mini && "
		    "objcopy --strip-all --add-section .gnu_debugdata=mini.xz loop && perch report "
		    "-s sym",
		    "100.00% [.] work\n");
}

TEST(search_refuses_a_binary_that_changed_after_a_recording_without_build_ids)
{
	describe_this_machine(r);
	save_loop(r);
	assert_lacks(run("touch -d '1 hour ago' perf.data; perch report -s sym").rows, "work");
	assert_notice("loop: changed since the recording");
	assert_rows("perch report -s sym -f", "100.00% [.] work\n");
}

TEST(search_looks_into_a_running_container)
{
	if (run("unshare -Urm true").status != 0) {
		print_message("skipped: %s", last_result().err);
		skip();
	}

	/* The program is at its path only for the process, which has mounted a folder over another.
	 */
	AUTO_FREE char *path = string_format("%s/inside/spin", getenv("HOME"));
	s32 pid = (s32)strtol(
		run("mkdir inside files && cp \"$(command -v spin)\" files && touch -d yesterday "
		    "files/spin && "
		    "{ unshare -Urm sh -c 'mount --bind files inside && exec inside/spin 20000' & "
		    "} && "
		    "until grep -q inside/spin /proc/$!/maps; do sleep 0.01; done; echo $!")
			.out,
		NULL, 10);

	describe_this_machine(r);
	add_event(r, (struct event_spec){ "cycles" });
	add_mmap(r, pid, LOAD_ADDRESS, 0x2000, 0, path, 0);
	add_sample(r, (struct sample_spec){ .pid = pid,
					    .ip = LOAD_ADDRESS +
						  symbol_extent("files/spin", "burn").start });
	save(r);
	run("perch report -s sym");
	kill(pid, SIGKILL);
	check_rows("100.00% [.] burn\n", __FILE__, __LINE__);
}

/* Answers a request for .../debuginfo or .../executable with the file of that name. */
static void answer(int client)
{
	AUTO_TEXT struct text file = { 0 };
	char request[4096] = { 0 }, *end;

	if (read(client, request, sizeof(request) - 1) <= 0 || !(end = strstr(request, " HTTP")))
		return;
	*end = '\0';

	bool is_found = file_read_path(path_base(request), SIZE_MAX / 2, &file);
	dprintf(client, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n",
		is_found ? "200 OK" : "404 Not Found", file.count);
	file_write(client, file.items, file.count);
}

/* Listens on loopback. Nobody answers until serve() is called. */
static int open_server(char **environment)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(address);

	assert_true(bind(server, (struct sockaddr *)&address, size) == 0 &&
		    listen(server, 8) == 0 &&
		    getsockname(server, (struct sockaddr *)&address, &size) == 0);
	*environment = string_format(
		"no_proxy='*' DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=http://127.0.0.1:%d",
		ntohs(address.sin_port));
	return server;
}

static pid_t serve(int server)
{
	pid_t child = fork();

	if (child)
		return child;
	alarm(30);
	for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client))
		answer(client);
	_exit(0);
}

TEST(search_asks_debuginfod_for_what_is_missing)
{
	AUTO_FREE char *environment = NULL;
	AUTO_CLOSE int server = open_server(&environment);
	pid_t child = serve(server);

	save_one_sample(r);
	run("mv app debuginfo");
	write_elf("executable", (struct elf_spec){ PROGRAM_BUILD });
	run("%s perch report -s sym && %s perch doctor | grep -c /cache/", environment,
	    environment);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	check_rows("100.00% [.] leaf\n2\n", __FILE__, __LINE__);
}

TEST(search_gives_up_on_a_silent_debuginfod)
{
	AUTO_FREE char *environment = NULL;
	AUTO_CLOSE int server = open_server(&environment);

	assert_true(server >= 0);
	save_one_sample(r);
	assert_int_equal(run("rm app; DEBUGINFOD_TIMEOUT=1 %s perch report", environment).status,
			 0);
	assert_notice("was not asked again");
	assert_notice("app: not found");
}

TEST(search_is_accounted_for_by_the_doctor)
{
	AUTO_FREE char *expected = string_format(
		"perf.data: 1 samples, 100.00%% of them with a symbol\n\n100.00%%  %1$s/loop\n"
		"    build id       not recorded, so its files cannot be verified\n"
		"    code           %1$s/loop\n    symbols        %1$s/loop\n    debug info     "
		"%1$s/loop\n"
		"    unwind tables  none\n",
		getenv("HOME"));

	save_loop(r);
	assert_string_equal(run("perch doctor").out, expected);
	assert_contains(run("strip loop; perch doctor").out,
			"! 100.00% of the samples have no symbol here: stripped");
}
