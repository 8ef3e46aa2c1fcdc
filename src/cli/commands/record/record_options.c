#include "cli/commands/record/record_options.h"

#include <strings.h>
#include <time.h>

#include "base/suggest.h"
#include "capture/destination.h"
#include "capture/event_terms.h"
#include "capture/user_registers.h"
#include "perfdata/compressor.h"

struct choice {
	const char *name;
	u64 value;
};

static struct error *choose(const struct choice *choice, const char *kind, const char *word,
			    u64 *value)
{
	struct suggestion suggestion = { .typed = word };

	for (; choice->name; choice++) {
		if (strcasecmp(choice->name, word) == 0) {
			*value = choice->value;
			return NULL;
		}
		suggestion_offer(&suggestion, choice->name);
	}
	return suggestion_error(&suggestion, kind, "");
}

static struct error *parse_branch_filters(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return branch_filters_parse(target, value->text);
}

static struct error *parse_any_branch(void *target, const struct option_value *value)
{
	u64 *branches = target;

	*branches = value->negated ? 0 : *branches | BRANCH_ANY;
	return NULL;
}

static struct error *parse_registers(void *target, const struct option_value *value)
{
	*(u64 *)target = 0;
	return value->negated ? NULL : user_registers_parse(NULL, value->text, target);
}

static struct error *parse_clock(void *target, const struct option_value *value)
{
	static const struct choice clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "real", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "boot", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
		{ 0 },
	};
	struct capture_options *options = target;
	const char *name = value->text;
	u64 clock = 0;

	if (name && strncasecmp(name, "CLOCK_", strlen("CLOCK_")) == 0)
		name += strlen("CLOCK_");
	if (name && !parse_unsigned(name, INT32_MAX, &clock))
		TRY(choose(clocks, "clock", name, &clock));
	options->has_clock = name;
	options->clock = (clockid_t)clock;
	return NULL;
}

static struct error *parse_compression(void *target, const struct option_value *value)
{
	u64 level = !value->negated;

	if (value->text && !parse_unsigned(value->text, HIGHEST_COMPRESSION_LEVEL, &level))
		return error_create("'%s' is not a level from 0 to %d", value->text,
				    HIGHEST_COMPRESSION_LEVEL);
	*(int *)target = (int)level;
	return NULL;
}

static bool add_toggle(id_vector *toggles, const char *text)
{
	u64 time;

	if (!text || !parse_unsigned(text, INT32_MAX, &time) ||
	    (toggles->count && time <= *vector_last(toggles)))
		return false;
	vector_push(toggles, time);
	return true;
}

static struct error *parse_delay(void *target, const struct option_value *value)
{
	AUTO_ARENA struct arena arena = { 0 };
	id_vector *toggles = target;
	bool is_valid = true;

	toggles->count = 0;
	if (!value->text || string_equals(value->text, "0"))
		return NULL;
	if (string_equals(value->text, "-1"))
		return error_create("-1 waits for perf's --control, which is not supported");
	if (!strchr(value->text, '-') && add_toggle(toggles, value->text))
		return NULL;
	for (const char **range = arena_split(&arena, value->text, ","); *range; range++) {
		char *end = (char *)*range;

		is_valid = is_valid && add_toggle(toggles, strsep(&end, "-")) &&
			   add_toggle(toggles, end);
	}
	if (is_valid && toggles->count)
		return NULL;
	return error_create("'%s' is neither a number of milliseconds nor rising ranges of them, "
			    "such as 100-200,500-900",
			    value->text);
}

/* As in perf, M is megabytes and m is minutes. */
static bool add_switch_limit(struct switching *switching, const char *word)
{
	static const struct {
		const char *names;
		u64 size;
		bool is_time;
	} units[] = {
		{ "B b", 1 },
		{ "K k KB kB", 1 << 10 },
		{ "M MB", 1 << 20 },
		{ "G g GB", 1 << 30 },
		{ "s S", NS_PER_SECOND, true },
		{ "m min", 60 * NS_PER_SECOND, true },
		{ "h H", 3600 * NS_PER_SECOND, true },
		{ "d D", 86400 * NS_PER_SECOND, true },
	};
	AUTO_ARENA struct arena arena = { 0 };
	size_t digits = strspn(word, "0123456789");
	u64 number;

	array_each (unit, units) {
		for (const char **name = arena_split(&arena, unit->names, " "); *name; name++) {
			if (!string_equals(*name, word + digits) ||
			    !parse_unsigned(arena_copy(&arena, word, digits),
					    INT64_MAX / unit->size, &number))
				continue;
			*(unit->is_time ? &switching->interval : &switching->size) =
				number * unit->size;
			return number;
		}
	}
	return false;
}

static struct error *parse_switching(void *target, const struct option_value *value)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct switching *switching = target;

	*switching = (struct switching){ !value->negated, .most_files = switching->most_files };
	for (const char **word = arena_split(&arena, value->text ?: "", ","); *word; word++) {
		if (strcasecmp(*word, "signal") != 0 && !add_switch_limit(switching, *word))
			return error_create(
				"'%s' is none of 'signal', a size such as 100M and a time "
				"such as 30s, 10m, 2h or 1d",
				*word);
	}
	return NULL;
}

#define AT(member) offsetof(struct record_options, member)

const struct option record_option_rows[] = {
	{ 'b', "branch-any", SWITCH(parse_any_branch, AT(recorder.capture.branches)),
	  "record the last branches with each sample" },
	{ 'j', "branch-filter",
	  VALUE("FILTERS", parse_branch_filters, AT(recorder.capture.branches)),
	  "the same, for some kinds, as in any_call,u or any,counter",
	  .list_items = branch_filters_list },
	{ 'd', "data", FLAG(AT(recorder.capture.with_addresses)),
	  "record data addresses and their sources" },
	{ 0, "phys-data", FLAG(AT(recorder.capture.with_physical_addresses)),
	  "record the physical addresses of data", .yields = true },
	{ 0, "data-page-size", FLAG(AT(recorder.capture.with_data_page_sizes)),
	  "record the size of each data address's page", .yields = true },
	{ 0, "user-regs", TAKES_ATTACHED, "REGISTERS", parse_registers,
	  AT(recorder.capture.user_registers),
	  "record user registers (all), from which data addresses are worked out",
	  .list_items = user_registers_list, .yields = true },
	{ 'W', "weight", FLAG(AT(recorder.capture.with_weights)),
	  "record the weight of each sample" },
	{ 0, "sample-cpu", FLAG(AT(recorder.capture.with_cpu)), "record the CPU of each sample" },
	{ 0, "switch-events", FLAG(AT(recorder.capture.with_switches)), "record context switches" },
	{ 0, "latency", FLAG(AT(for_latency)),
	  "the same, for `report --latency`; not with -a or -C" },
	{ 0, "off-cpu", FLAG(AT(recorder.capture.with_off_cpu)),
	  "record where threads wait, and for how long" },
	{ 0, "command-lines", FLAG(AT(recorder.with_command_lines)),
	  "record the arguments of each process, for `report --tasks -v`" },
	{ 0, "bpf-event", SWITCH(option_only_off, 0) },
	{ 'T', "timestamp", SWITCH(option_only_on, 0) },
	{ 'k', "clockid", VALUE("CLOCK", parse_clock, AT(recorder.capture)),
	  "take times from mono, raw, real, boot or tai", .choices = "mono raw real boot tai" },
	{ 'i', "no-inherit", FLAG(AT(recorder.capture.ignores_children)),
	  "leave out new threads and processes" },
	{ 's', "stat", FLAG(AT(recorder.capture.with_thread_counts)),
	  "record each thread's counts of the events, for `report -T`" },
	{ 'D', "delay", VALUE("MS", parse_delay, AT(recorder.toggles)),
	  "start sampling this late, or sample in ranges such as 10-20,30-40", .yields = true },
	{ 'o', "output", VALUE("FILE", option_string, AT(recorder.path)),
	  "the file to write, or - for standard output (perf.data)" },
	{ 0, "switch-output", TAKES_ATTACHED, "WHEN", parse_switching, AT(recorder.switching),
	  "begin another file at SIGUSR2, and after a size or a time such as 1G or 30s",
	  .yields = true },
	{ 0, "switch-max-files", VALUE("N", option_unsigned, AT(recorder.switching.most_files)),
	  "keep only the newest N of those files", .yields = true },
	{ 0, "timestamp-filename", FLAG(AT(recorder.dates_files)),
	  "add the date and time to the file's name", .yields = true },
	{ 0, "overwrite", FLAG(AT(recorder.capture.overwrites)),
	  "write only the newest samples, at the end and at each switch", .yields = true },
	{ 0, "tail-synthesize", SWITCH(option_accepted, 0) },
	{ 0, "jcmd", FLAG(AT(recorder.asks_jvms)),
	  "ask Java programs for the names of their code (on)" },
	{ 'z', "compression-level", TAKES_ATTACHED, "LEVEL", parse_compression,
	  AT(recorder.compression), "compress with zstd, from 1 to 22 (1)" },
	{ 0, "kcore", FLAG(AT(recorder.keeps_kcore)),
	  "make the recording a directory, with the kernel's code and types" },
	{ 'N', "no-buildid-cache", FLAG(AT(skips_cache)),
	  "do not copy the sampled binaries to ~/.debug" },
	{ 'B', "no-buildid", FLAG(AT(recorder.skips_build_ids)),
	  "neither copy them nor list their build ids" },
	{ 0, NULL, VALUE(NULL, option_string, AT(recorder.cache)), .config_key = "buildid.dir" },
	{ 'q', "quiet", FLAG(AT(quiet)), "print no summary and no notices" },
	{ 0 },
};

const char record_unsupported_options[] =
	"I/intr-regs n/no-samples P/period r/realtime R/raw-samples S/snapshot v/verbose "
	"affinity aio aux-sample buildid-all buildid-mmap code-page-size control data-mmap "
	"debuginfod dry-run kernel-callchains max-size mmap-flush namespaces "
	"no-buffering num-thread-synthesize off-cpu-thresh per-thread "
	"proc-map-timeout running-time sample-identifier sample-mem-info setup-filter "
	"strict-freq switch-output-event synth threads timestamp-boundary transaction "
	"user-callchains vmlinux";

/*
 * Returns the first option that a pipe cannot serve, or NULL. Waits that reach beyond the records
 * are measured by the header's times, which are known only at the end.
 */
static const char *option_that_needs_file(const struct recorder_options *options)
{
	return options->switching.is_on	       ? "--switch-output"
	       : options->dates_files	       ? "--timestamp-filename"
	       : options->keeps_kcore	       ? "--kcore"
	       : options->with_command_lines   ? "--command-lines"
	       : options->capture.with_off_cpu ? "--off-cpu"
					       : NULL;
}

static struct error *settle_output(struct recorder_options *options)
{
	const char *needs_file = option_that_needs_file(options);

	if (!options->path)
		return error_create("--output cannot be turned off");
	if (needs_file && destination_is_pipe(options->path))
		return error_create("%s needs a file, and not a pipe", needs_file);
	if (options->switching.most_files && !options->switching.is_on)
		return error_create("--switch-max-files needs --switch-output");
	if (options->switching.size && options->capture.overwrites)
		return error_create(
			"with --overwrite the file does not grow, so switch it by signal "
			"or by time, and choose its size with -m");
	options->dates_files |= options->switching.is_on;
	return NULL;
}

static struct error *refuse_gaps(const struct record_options *options)
{
	const struct capture_options *capture = &options->recorder.capture;

	if ((capture->with_off_cpu || options->for_latency) && capture->cgroups.count)
		return error_create(
			"--off-cpu and --latency follow threads, so they do not take -G");
	if ((capture->with_off_cpu || options->for_latency) && options->recorder.toggles.count > 1)
		return error_create("--off-cpu and --latency need every switch of a thread, so -D "
				    "takes only a delay with them");
	if (capture->with_thread_counts && capture->overwrites)
		return error_create("--overwrite would overwrite the counts of -s");
	return NULL;
}

struct error *record_options_settle(struct record_options *options)
{
	struct capture_options *capture = &options->recorder.capture;

	TRY(settle_output(&options->recorder));
	TRY(refuse_gaps(options));
	if (options->for_latency && (capture->target.all_cpus || capture->target.cpus.ranges.count))
		return error_create(
			"--latency is about one command or process, so it takes neither -a nor -C");
	if (capture->with_off_cpu && capture->target.cpus.ranges.count)
		return error_create(
			"--off-cpu must follow threads on all CPUs, so it does not take -C");
	capture->with_switches |= options->for_latency || capture->with_off_cpu;
	capture->with_cpu |= capture->with_off_cpu;
	/* The recorder must read the clock to say how long unfinished waits have lasted. */
	if (capture->with_off_cpu && !capture->has_clock) {
		capture->has_clock = true;
		capture->clock = CLOCK_MONOTONIC;
	}
	if (capture->with_off_cpu && !capture->stacks_are_chosen)
		capture->stacks = STACKS_BY_FRAME_POINTER;
	return NULL;
}
