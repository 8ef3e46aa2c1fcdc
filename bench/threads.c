/*
 * Threads that keep accounts, for recordings of waits and of cache lines. They either take turns,
 * and so wait after each step, or work all at once and contend for memory. Usage: threads
 * in-turns|at-once THREADS STEPS
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	ACCOUNTS = 1 << 14,
	PAYMENTS_PER_STEP = 256,
	MOST_THREADS = 4096
};

struct account {
	atomic_long balance;
	char owner[120];
	atomic_long payments;
	char address[112];
	long limit;
};

static struct account accounts[ACCOUNTS];
static atomic_long done_by[MOST_THREADS]; /* neighbours share a cache line */
static sem_t turns[MOST_THREADS];
static long thread_count, steps_each;
static int takes_turns;

__attribute__((noinline)) static void pay(long thread, unsigned long *random)
{
	for (int i = 0; i < PAYMENTS_PER_STEP; i++) {
		*random = *random * 6364136223846793005 + 1442695040888963407;

		struct account *account = &accounts[(*random >> 32) % ACCOUNTS];
		if (account->balance++ >= account->limit)
			account->payments++;
		done_by[thread]++;
	}
}

static void *work(void *turn)
{
	long thread = (sem_t *)turn - turns;
	unsigned long random = thread;

	for (long step = 0; step < steps_each; step++) {
		if (takes_turns)
			sem_wait(turn);
		pay(thread, &random);
		if (takes_turns)
			sem_post(&turns[(thread + 1) % thread_count]);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t threads[MOST_THREADS];

	thread_count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	if (thread_count < 1 || thread_count > MOST_THREADS) {
		fputs("usage: threads in-turns|at-once THREADS STEPS\n", stderr);
		return EXIT_FAILURE;
	}
	takes_turns = strcmp(argv[1], "in-turns") == 0;
	steps_each = strtol(argv[3], NULL, 10) / thread_count;
	for (long i = 0; i < ACCOUNTS; i++)
		accounts[i].limit = i % 100;
	for (long i = 0; i < thread_count; i++)
		sem_init(&turns[i], 0, i == 0);
	for (long i = 0; i < thread_count; i++) {
		if (pthread_create(&threads[i], NULL, work, &turns[i]) != 0) {
			fputs("threads: cannot start that many\n", stderr);
			return EXIT_FAILURE;
		}
	}
	for (long i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
	return EXIT_SUCCESS;
}
