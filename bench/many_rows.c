/*
 * Writes a recording whose report has a given number of rows: each is an address without a symbol,
 * in one of four binaries. Usage: many-rows FILE ROWS
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "support/recording.h"

enum {
	BINARIES = 4,
	BINARY_SIZE = 1 << 28,
	SAMPLES_PER_ROUND = 10000
};

static u64 start_of(unsigned binary)
{
	return (binary + 1ULL) * BINARY_SIZE;
}

int main(int argc, char **argv)
{
	struct recording recording = { 0 };

	if (argc != 3) {
		fputs("usage: many-rows FILE ROWS\n", stderr);
		return EXIT_FAILURE;
	}
	add_event(&recording, (struct event_spec){ "cpu-clock", TYPE_SOFTWARE });
	add_comm(&recording, TEST_PID, TEST_PID, "app");
	for (unsigned binary = 0; binary < BINARIES; binary++) {
		AUTO_FREE char *path = string_format("/missing/lib%u.so", binary);

		add_mmap(&recording, TEST_PID, start_of(binary), BINARY_SIZE, 0, path, 0);
	}
	for (u64 row = 0, rows = strtoull(argv[2], NULL, 10); row < rows; row++) {
		/* An odd factor scatters the offsets, and never gives one twice. */
		u64 offset = row * 0x9e3779b1 % BINARY_SIZE, random = hash_mix(row, 0);

		add_sample(&recording,
			   (struct sample_spec){ .ip = start_of(random % BINARIES) + offset,
						 .period = 250000 * (1 + random / BINARIES % 16) });
		if (row % SAMPLES_PER_ROUND == 0)
			end_round(&recording);
	}
	write_recording(&recording, argv[1]);
	recording_deinit(&recording);
	return EXIT_SUCCESS;
}
