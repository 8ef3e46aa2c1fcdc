/* Writes hybrid.data, a made-up recording from a CPU with two types of core, and its program. */
#include "support/program.h"

static const struct program server = {
	"server",
	(const char *const[]){ "parse_request", "render_page", "compress", "collect_garbage",
			       NULL },
};

/* For each function: the samples on the small cores, and on the large ones. */
static const int samples[][2] = { { 90, 620 }, { 60, 1150 }, { 410, 330 }, { 740, 40 } };

int main(void)
{
	struct recording recording = { 0 };

	set_core_pmus(&recording, (const char *const[]){ "cpu_atom", "cpu_core", NULL });
	add_event(&recording, (struct event_spec){ "cpu_atom/cycles/P" });
	add_event(&recording, (struct event_spec){ "cpu_core/cycles/P" });
	start_program(&recording, &server);
	for (size_t function = 0; function < ARRAY_SIZE(samples); function++) {
		for (u32 event = 0; event < 2; event++) {
			struct sample_spec sample = { .event = event,
						      .cpu = event,
						      .period = event ? 1000000 : 600000 };

			for (int i = 0; i < samples[function][event]; i++)
				add_stack(&recording, &server, server.functions[function], sample);
		}
	}
	write_recording(&recording, "hybrid.data");
	recording_deinit(&recording);
	return 0;
}
