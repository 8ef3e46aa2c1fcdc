#include "counting/waiting.h"

#include <poll.h>
#include <signal.h>

#include "capture/host.h"

static const int awaited_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD };

static volatile sig_atomic_t interruption;

static void note_signal(int number, siginfo_t *details, void *context)
{
	bool is_key = number == SIGINT && details->si_code == SI_KERNEL;

	if (number != SIGCHLD && interruption != INTERRUPTED_BY_SIGNAL)
		interruption = is_key ? INTERRUPTED_BY_KEY : INTERRUPTED_BY_SIGNAL;
}

void waiting_catch_signals(void)
{
	const struct sigaction action = { .sa_sigaction = note_signal,
					  .sa_flags = SA_SIGINFO | SA_RESTART };

	array_each (number, awaited_signals) {
		struct sigaction present = { 0 };

		/* Under nohup, both this process and the command are to outlast a hangup. */
		sigaction(*number, NULL, &present);
		if (*number != SIGHUP || present.sa_handler != SIG_IGN)
			sigaction(*number, &action, NULL);
	}
}

enum interruption waiting_interruption(void)
{
	return interruption;
}

u64 waiting_now(void)
{
	return host_read_clock(CLOCK_MONOTONIC);
}

/* The signals get through only during the sleep, so none can slip in just before it. */
bool wait_until(u64 deadline, bool (*is_over)(void *data), void *data)
{
	sigset_t awaited, before, asleep;
	bool has_ended;

	sigemptyset(&awaited);
	sigprocmask(SIG_BLOCK, NULL, &asleep);
	array_each (number, awaited_signals) {
		sigaddset(&awaited, *number);
		sigdelset(&asleep, *number);
	}
	sigprocmask(SIG_BLOCK, &awaited, &before);
	for (u64 now; !(has_ended = is_over(data)) && (now = waiting_now()) < deadline;) {
		const struct timespec rest = { (time_t)((deadline - now) / NS_PER_SECOND),
					       (long)((deadline - now) % NS_PER_SECOND) };

		ppoll(NULL, 0, deadline == NO_DEADLINE ? NULL : &rest, &asleep);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_ended;
}
