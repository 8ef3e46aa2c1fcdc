#include "capture/workload.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"

enum {
	STATUS_NOT_RUN = 127,
	STATUS_SIGNALLED = 128
};

static _Noreturn void wait_and_exec(int socket, char *const *argv, bool spares_stdout)
{
	char go;

	signal(SIGPIPE, SIG_DFL); /* an ignored signal would stay ignored */
	if (spares_stdout && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		close(STDOUT_FILENO);
	if (read(socket, &go, 1) == 1) {
		execvp(argv[0], argv);

		int cause = errno;
		file_write(socket, &cause, sizeof(cause));
	}
	_exit(STATUS_NOT_RUN);
}

struct error *workload_prepare(struct workload *workload, char *const *argv, bool spares_stdout)
{
	int ends[2];

	*workload = (struct workload){ .argv = argv, .socket = -1 };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return error_from_errno("cannot start %s", argv[0]);

	AUTO_CLOSE int childs_end = ends[1];
	pid_t pid = fork();
	if (pid == 0) {
		close(ends[0]);
		wait_and_exec(childs_end, argv, spares_stdout);
	}
	workload->socket = ends[0];
	workload->pid = MAX(pid, 0);
	return pid < 0 ? error_from_errno("cannot start %s", argv[0]) : NULL;
}

struct error *workload_release(struct workload *workload)
{
	int cause;

	if (!file_write(workload->socket, "", 1))
		return error_create("%s was killed before it could start", workload->argv[0]);
	/* A successful exec closes the other end without a word. */
	if (read(workload->socket, &cause, sizeof(cause)) == sizeof(cause))
		return error_create("cannot run %s: %s", workload->argv[0], strerror(cause));
	return NULL;
}

static void reap(struct workload *workload, int options)
{
	int status;

	if (workload->pid && waitpid(workload->pid, &status, options) == workload->pid) {
		workload->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		workload->status = workload->signal ? STATUS_SIGNALLED + workload->signal
						    : WEXITSTATUS(status);
		workload->pid = 0;
	}
}

bool workload_has_ended(struct workload *workload)
{
	reap(workload, WNOHANG);
	return !workload->pid;
}

void workload_finish(struct workload *workload)
{
	file_close_at(&workload->socket);
	if (!workload_has_ended(workload))
		kill(workload->pid, SIGTERM);
	reap(workload, 0);
}
