#include "capture/jvms.h"

#include <sys/stat.h>

#include "base/date.h"
#include "base/file.h"
#include "binary/find/process_files.h"
#include "binary/symbols/jit_dump.h"
#include "capture/drained.h"
#include "capture/host.h"
#include "capture/system_files.h"
#include "perfdata/side_band.h"

#define FIRST_ASKING SECOND
#define PATIENCE (10 * SECOND)
#define AT_EXIT_OPTIONS "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"

enum {
	MOST_AT_ONCE = 4 /* each jcmd is a JVM too */
};

static bool is_jcmd(s32 pid)
{
	AUTO_FREE char *link = string_format("/proc/%d/exe", pid);
	AUTO_FREE char *program = process_link_target(link);

	return program && string_equals(path_base(program), "jcmd");
}

static void forget(struct jvm *jvm)
{
	jcmd_stop(&jvm->jcmd);
	error_destroy(jvm->trouble);
}

static void meet(struct jvms *jvms, s32 pid, bool is_new)
{
	struct jvm *known = dict_find(&jvms->all, pid);
	s64 started = process_start_date(pid);
	u64 now = host_read_clock(CLOCK_MONOTONIC);

	if ((known && (!started || llabs(started - known->started) < SECOND)) || is_jcmd(pid))
		return;
	if (known)
		forget(known);
	*dict_add(&jvms->all, pid) =
		(struct jvm){ pid, started, now, is_new ? now + FIRST_ASKING : 0 };
}

void jvms_note(struct jvms *jvms, const struct events *events, const struct record *record)
{
	struct side_band mapping;
	struct sample sample;
	struct jvm *jvm;

	if (record->type == RECORD_SAMPLE) {
		if (jvms->all.count && sample_read_start(&sample, events, 0, record) &&
		    (jvm = dict_find(&jvms->all, sample.origin.pid)))
			jvm->has_new_samples = true;
	} else if (record->type == RECORD_MMAP2 && side_band_read(&mapping, record)) {
		if (string_starts(path_base(mapping.mmap.path), "libjvm.so"))
			meet(jvms, mapping.pid, drained_time(events, record));
		else if (path_is_jit_dump(mapping.mmap.path) &&
			 (jvm = dict_find(&jvms->all, mapping.pid)))
			jvm->names_own_code = true;
	}
}

/* The date of a start is worked out from two clocks, and so varies a little. */
static bool is_alive(const struct jvm *jvm)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char *status = system_read(&arena, "/proc/%d/status", jvm->key);

	return status && !strstr(status, "\nState:\tZ") &&
	       llabs(process_start_date(jvm->key) - jvm->started) < SECOND;
}

/* The caller frees the path. */
static char *map_path(const struct jvm *jvm)
{
	if (!is_alive(jvm))
		return string_format("/tmp/perf-%d.map", jvm->key);
	return string_format("/proc/%d/root/tmp/perf-%d.map", jvm->key,
			     process_inner_pid(jvm->key) ?: jvm->key);
}

/* Returns the date at which the map was written, or 0 if there is none. */
static s64 map_date(const struct jvm *jvm)
{
	AUTO_FREE char *path = map_path(jvm);
	struct stat status;

	return lstat(path, &status) == 0 ? date_of(status.st_mtim) : 0;
}

/*
 * The JVM would overwrite whatever is there. Its own maps, unlike an agent's, begin with "0x". A
 * file that is older than the JVM was left by another process with the same pid.
 */
static bool has_foreign_map(const struct jvm *jvm)
{
	AUTO_FREE char *path = map_path(jvm);
	char start[] = "0x";
	struct stat status;

	if (lstat(path, &status) != 0 ||
	    (S_ISREG(status.st_mode) && date_of(status.st_mtim) < jvm->started - SECOND))
		return false;

	AUTO_CLOSE int fd = S_ISREG(status.st_mode) ? file_open_regular(path) : -1;
	return fd < 0 || !file_read_at(fd, start, strlen(start), 0) || !string_equals(start, "0x");
}

static void set_trouble(struct jvm *jvm, struct error *trouble)
{
	error_destroy(jvm->trouble);
	jvm->trouble = trouble;
}

static bool is_worth_asking(const struct jvm *jvm)
{
	return jvm->has_new_samples && !jvm->names_own_code && !jvm->has_failed;
}

static void ask(struct jvm *jvm)
{
	jvm->is_due = false;
	if (!is_alive(jvm)) {
		jvm->next_asking = 0;
		return;
	}
	jvm->names_own_code = has_foreign_map(jvm);
	if (jvm->names_own_code)
		return;
	set_trouble(jvm, jcmd_start(&jvm->jcmd, jvm->key));
	jvm->has_new_samples = !jvm->jcmd.pid;
}

static void give_up(struct jvm *jvm, struct error *trouble)
{
	jcmd_stop(&jvm->jcmd);
	set_trouble(jvm, trouble);
	jvm->has_failed = jvm->has_new_samples = true;
	jvm->is_due = false;
}

/* Were jcmd to outlive the JVM, its next signal could hit another process. */
static void collect(struct jvm *jvm)
{
	bool has_succeeded = false, has_ended = jcmd_has_ended(&jvm->jcmd, &has_succeeded);

	if (has_succeeded && map_date(jvm) >= jvm->started - SECOND)
		jvm->answered = date_now();
	else if (!is_alive(jvm))
		give_up(jvm, NULL);
	else if (has_ended)
		give_up(jvm, error_create("`jcmd %d Compiler.perfmap` failed, as it does before "
					  "Java 17",
					  jvm->key));
}

void jvms_ask_all(struct jvms *jvms)
{
	u64 deadline = host_read_clock(CLOCK_MONOTONIC) + PATIENCE;

	vector_each (jvm, &jvms->all) {
		if (is_worth_asking(jvm)) {
			jvm->is_due = true;
			jvm->deadline = jvm->jcmd.pid ? jvm->deadline : deadline;
		}
	}
}

static void follow_age(struct jvm *jvm, u64 now)
{
	if (!jvm->next_asking || now < jvm->next_asking || jvm->is_due || jvm->jcmd.pid)
		return;
	jvm->next_asking = now + (now - jvm->met);
	jvm->deadline = now + PATIENCE;
	jvm->is_due = is_worth_asking(jvm);
}

bool jvms_attend(struct jvms *jvms)
{
	u64 now = host_read_clock(CLOCK_MONOTONIC);
	size_t running = 0;
	bool is_busy = false;

	vector_each (jvm, &jvms->all) {
		if (jvm->jcmd.pid)
			collect(jvm);
		if ((jvm->jcmd.pid || jvm->is_due) && now > jvm->deadline)
			give_up(jvm, error_create("jcmd got no answer in %d seconds",
						  (int)(PATIENCE / SECOND)));
		follow_age(jvm, now);
		running += !!jvm->jcmd.pid;
	}
	vector_each (jvm, &jvms->all) {
		if (jvm->is_due && !jvm->jcmd.pid && running < MOST_AT_ONCE) {
			ask(jvm);
			running += !!jvm->jcmd.pid;
		}
		is_busy |= jvm->is_due || jvm->jcmd.pid;
	}
	return is_busy;
}

static void add_notice(const struct jvm *jvm, struct notices *notices)
{
	struct notice notice = { NOTICE_NO_SYMBOLS, .cure = "start java with " AT_EXIT_OPTIONS };
	AUTO_FREE char *cure = string_format("run `jcmd %d Compiler.perfmap` yourself, or %s",
					     jvm->key, notice.cure);
	s64 written = map_date(jvm);

	if (is_alive(jvm))
		notice.cure = cure;
	else if (written > MAX(jvm->answered, jvm->started))
		return; /* it wrote the map as it exited */
	if (jvm->trouble)
		notices_add(notices, notice,
			    "the JVM %d has written no %smap of its code, because %s", jvm->key,
			    written ? "new " : "", jvm->trouble->message);
	else if (jvm->answered)
		notices_add(notices, notice,
			    "a JVM has exited, and its map lacks the code that it compiled last");
	else
		notices_add(notices, notice,
			    "a JVM exited before it could be asked for a map of its code");
}

void jvms_add_notices(const struct jvms *jvms, struct notices *notices)
{
	vector_each (jvm, &jvms->all) {
		if (jvm->has_new_samples && !jvm->names_own_code)
			add_notice(jvm, notices);
	}
}

void jvms_deinit(struct jvms *jvms)
{
	vector_each (jvm, &jvms->all)
		forget(jvm);
	dict_deinit(&jvms->all);
}
