/* Runs a target once on each file, in a build without libFuzzer. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO_TEXT struct text input = { 0 };

		if (!file_read_path(argv[i], SIZE_MAX, &input)) {
			perror(argv[i]);
			return EXIT_FAILURE;
		}

		/* A block of just that size, so that a sanitizer sees a read past its end. */
		AUTO_FREE u8 *exact =
			memcpy(memory_resize(NULL, input.count, 1), input.items, input.count);
		LLVMFuzzerTestOneInput(exact, input.count);
	}
	printf("%d inputs\n", argc - 1);
	return EXIT_SUCCESS;
}
