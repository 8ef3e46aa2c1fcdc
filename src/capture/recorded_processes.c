#include "capture/recorded_processes.h"

#include <errno.h>
#include <signal.h>

#include "base/date.h"

void recorded_processes_note(struct recorded_processes *processes, const struct side_band *record,
			     u64 time)
{
	struct recorded_process *process = dict_add(&processes->all, record->pid);

	if (record->type == RECORD_EXIT) {
		process->has_lost_main_thread |= record->tid == record->pid;
		process->last_exit_time = MAX(process->last_exit_time, time);
	} else if (record->tid == record->pid) {
		process->parent = record->parent.pid;
		process->has_lost_main_thread &= process->last_exit_time > time; /* a reused pid */
	}
}

/*
 * User space cannot read the kernel's clock for records, but no record is from the future. The
 * earlier bound is loosened by a thousandth of its age, which is more than the clocks drift.
 */
void recorded_processes_read_clock(struct recorded_processes *processes)
{
	s64 now = date_now(), start = now - (s64)processes->newest_time;

	if (processes->clock_read)
		start = MIN(start, processes->clock_start + (now - processes->clock_read) / 1000);
	processes->clock_start = start;
	processes->clock_read = now;
}

s64 recorded_processes_date(const struct recorded_processes *processes, u64 time)
{
	return time ? processes->clock_start + (s64)time : 0;
}

s32 recorded_processes_parent(const struct recorded_processes *processes, s32 pid)
{
	const struct recorded_process *process = dict_find(&processes->all, pid);

	return process ? process->parent : 0;
}

s64 recorded_processes_end_date(const struct recorded_processes *processes, s32 pid)
{
	const struct recorded_process *process = dict_find(&processes->all, pid);

	if (!process || !process->has_lost_main_thread || kill(pid, 0) == 0 || errno != ESRCH)
		return 0;
	return recorded_processes_date(processes, process->last_exit_time);
}

void recorded_processes_forget(struct recorded_processes *processes)
{
	dict_deinit(&processes->all);
}
