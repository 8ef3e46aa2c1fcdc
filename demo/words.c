/*
 * Two threads go through the same text. One counts its words and the other its lines, each in its
 * own member of one struct. Built with -DAPART, the members are on separate cache lines.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>

#ifdef APART
#define OWN_LINE alignas(64)
#else
#define OWN_LINE
#endif

enum {
	PASSES = 6000000
};

/* The counts are atomic so that another thread could show the progress. */
struct progress {
	alignas(64) atomic_long words;
	OWN_LINE atomic_long lines;
};

static struct progress progress;
static const char text[] = "to be\nor not\nto\nbe\nthat is\n";

static void *count_words(void *unused)
{
	pthread_setname_np(pthread_self(), "words");
	for (long pass = 0; pass < PASSES; pass++) {
		for (const char *at = text; *at; at++) {
			if (*at <= ' ')
				progress.words++;
		}
	}
	return unused;
}

static void *count_lines(void *unused)
{
	pthread_setname_np(pthread_self(), "lines");
	for (long pass = 0; pass < PASSES; pass++) {
		for (const char *at = text; *at; at++) {
			if (*at == '\n')
				progress.lines++;
		}
	}
	return unused;
}

int main(void)
{
	pthread_t words, lines;

	pthread_create(&words, NULL, count_words, NULL);
	pthread_create(&lines, NULL, count_lines, NULL);
	pthread_join(words, NULL);
	pthread_join(lines, NULL);
	printf("%ld words, %ld lines\n", (long)progress.words, (long)progress.lines);
}
