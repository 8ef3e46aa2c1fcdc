/* The counts of `top`, from a simulated hybrid machine. */
#include <stdio.h>

#include "analysis/workspace/models.h"
#include "session/live.h"
#include "support/hardware.h"
#include "support/test.h"

struct watch {
	struct hardware hardware;
	struct workspace workspace;
	struct progress progress;
	struct notices notices;
};

static void start(struct watch *watch)
{
	const struct capture_options capture = hardware_options(&watch->hardware);
	const struct workspace_options options = {
		{ .notices = &watch->notices, .progress = &watch->progress },
		.jobs = 2,
		.event_sets = { HYBRID_WITH_PARTS, .skips_dummies = true },
	};

	build_intel_hybrid();
	assert_null(workspace_open_live(&watch->workspace, &options, &capture, &watch->notices));
	assert_null(workspace_load(&watch->workspace,
				   &(struct selection_options){ .most_frames = 0 },
				   &(struct profile_needs){ .detail = DETAIL_SYMBOL }));
}

static void stop(struct watch *watch)
{
	workspace_close(&watch->workspace);
	hardware_close(&watch->hardware);
	notices_deinit(&watch->notices);
}

static void tick(struct watch *watch, int times)
{
	for (int i = 0; i < times; i++) {
		hardware_tick(&watch->hardware, 0, 30);
		hardware_tick(&watch->hardware, 3, 10);
		assert_null(live_gather(watch->workspace.live));
	}
}

/* Returns the periods of the total, of cpu_atom and of cpu_core. */
static const char *refresh(struct watch *watch, unsigned eighths, bool reloads_maps)
{
	static char periods[64];
	struct workspace *workspace = &watch->workspace;

	assert_null(workspace_refresh(workspace, eighths, reloads_maps));
	assert_int_equal(workspace->event_sets.all.count, 1);

	const struct cost *totals =
		workspace_costs(workspace, workspace->event_sets.all.items)->totals;
	snprintf(periods, sizeof(periods), "%" PRIu64 " %" PRIu64 " %" PRIu64, totals[0].period,
		 totals[1].period, totals[2].period);
	return periods;
}

TEST(live_counts_merge_decay_and_pause)
{
	struct watch watch = { 0 };

	start(&watch);
	tick(&watch, 64);
	assert_string_equal(refresh(&watch, 7, false), "2560 640 1920");
	assert_string_equal(refresh(&watch, 7, false), "2240 560 1680");
	assert_null(capture_pause(watch.workspace.live->capture, true));
	tick(&watch, 5);
	assert_string_equal(refresh(&watch, ALL_EIGHTHS, false), "2240 560 1680");
	assert_null(capture_pause(watch.workspace.live->capture, false));
	tick(&watch, 1);
	assert_string_equal(refresh(&watch, 0, false), "40 10 30");
	stop(&watch);
}

#ifdef __x86_64__
/* libpfm4 knows the name on only one of the two types of core. */
TEST(live_counts_of_a_vendors_name_are_merged)
{
	const char *name = "inst_retired.any";
	struct watch watch = { .hardware.options.event_lists = { &name, 1 } };

	setenv("LIBPFM_FORCE_PMU", "icl", true);
	start(&watch);
	unsetenv("LIBPFM_FORCE_PMU");
	tick(&watch, 2);
	assert_string_equal(refresh(&watch, 7, false), "80 20 60");
	stop(&watch);
}
#endif

TEST(live_counts_outlast_their_session_and_then_fade)
{
	struct watch watch = { 0 };

	start(&watch);
	tick(&watch, 8);
	refresh(&watch, ALL_EIGHTHS, true);
	tick(&watch, 1);
	assert_string_equal(refresh(&watch, ALL_EIGHTHS, false), "360 90 270");
	assert_non_null(watch.workspace.live->replaced);
	for (int i = 0; i < 100; i++)
		refresh(&watch, 7, i % 10 == 0);
	assert_string_equal(refresh(&watch, 7, false), "0 0 0");
	assert_int_equal(watch.workspace.profile.tally.locations.count, 0);
	stop(&watch);
}
