/* The syntax of -e, on the hybrid machine that sysfs/ describes. */
#include "capture/event_list.h"
#include "fuzz/fuzz.h"

/* They outlive each input, because loading libpfm4 takes far longer than parsing does. */
static struct pmus pmus;

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_FREE char *list = fuzz_string(bytes, size);
	struct plan plan = { .takes_tool_events = size % 2 };

	if (!pmus.sysfs) {
		setenv("LIBPFM_FORCE_PMU", "ix86arch", true); /* the smallest table of names */
		pmus_init(&pmus, SOURCE_FOLDER "/tests/fuzz/sysfs");
	}
	plan.pmus = pmus;

	struct error *error = event_list_parse(&plan, list);
	vector_each (event, &plan.events) {
		if (!error && !*event_full_name(event, &plan.arena))
			abort();
	}
	error_destroy(error);
	pmus = plan.pmus;
	plan.pmus = (struct pmus){ 0 };
	plan_deinit(&plan);
	return 0;
}
