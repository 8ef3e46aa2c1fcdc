/* The syntax of -e, on the hybrid machine that sysfs/ describes. */
#include "capture/event_list.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_FREE char *list = fuzz_string(bytes, size);
	struct plan plan = { .takes_tool_events = size % 2 };

	pmus_init(&plan.pmus, SOURCE_FOLDER "/tests/fuzz/sysfs");

	struct error *error = event_list_parse(&plan, list);
	vector_each (event, &plan.events) {
		if (!error && !*event_full_name(event, &plan.arena))
			abort();
	}
	error_destroy(error);
	plan_deinit(&plan);
	return 0;
}
