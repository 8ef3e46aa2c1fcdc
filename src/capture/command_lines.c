#include "capture/command_lines.h"

#include <fcntl.h>

#include "base/file.h"
#include "perfdata/sample.h"
#include "perfdata/side_band.h"

enum {
	LONGEST_COMMAND_LINE = 4096,
	MOST_IN_ALL = 64 << 20,
	MOST_TRIES = 20 /* the kernel reports an exec before it has put the arguments in place */
};

/* The id of a process that has exited may pass to another. */
static void forget(struct command_lines *lines, s32 pid, u64 exit_time)
{
	vector_each (command, &lines->unread) {
		if (command->pid == pid && command->time <= exit_time)
			command->tries = MOST_TRIES;
	}
}

void command_lines_note(struct command_lines *lines, const struct events *events,
			const struct record *record)
{
	struct side_band task;

	if ((record->type != RECORD_COMM && record->type != RECORD_EXIT) ||
	    !side_band_read(&task, record) || task.pid != task.tid)
		return;

	u64 time = record_time(&events->all.items[events_owner_or_first(events, record)], record);
	if (task.type == RECORD_EXIT)
		forget(lines, task.pid, time);
	else if (task.misc & MISC_COMM_EXEC || !time)
		vector_push(&lines->unread, { task.pid, time });
}

/* Joins the arguments with spaces. Returns NULL if the process has none, or is gone. */
static const char *read_command_line(s32 pid, struct arena *arena)
{
	AUTO_FREE char *path = string_format("/proc/%d/cmdline", pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	char bytes[LONGEST_COMMAND_LINE + 1];
	ssize_t size = fd < 0 ? -1 : read(fd, bytes, sizeof(bytes));
	bool is_cut = size > LONGEST_COMMAND_LINE;

	while (size > 0 && !bytes[size - 1])
		size--;
	if (size <= 0)
		return NULL;
	for (char *at = bytes; (at = memchr(at, '\0', bytes + size - at));)
		*at = ' ';
	if (size > LONGEST_COMMAND_LINE)
		size = (ssize_t)string_whole_characters(bytes, LONGEST_COMMAND_LINE);
	return arena_format(arena, "%.*s%s", (int)size, bytes, is_cut ? "..." : "");
}

void command_lines_read(struct command_lines *lines, struct header *header, struct notices *notices)
{
	size_t kept = 0;

	vector_each (command, &lines->unread) {
		if (command->tries++ >= MOST_TRIES)
			continue;
		if (lines->size > MOST_IN_ALL) {
			notices_add(notices, (struct notice){ NOTICE_LOST },
				    "only the first %d MB of command lines were recorded",
				    MOST_IN_ALL >> 20);
			continue;
		}

		const char *text = read_command_line(command->pid, &header->arena);
		if (text) {
			vector_push(&header->process_commands,
				    { command->pid, command->time, text });
			lines->size += sizeof(struct process_command) + strlen(text);
		} else if (command->time) {
			lines->unread.items[kept++] = *command;
		}
	}
	lines->unread.count = kept;
}

struct exec_text {
	struct exec_id key;
	const char *text;
};

void command_lines_add_living(const struct header *whole, const struct prologue *prologue,
			      struct header *part)
{
	DICT(struct exec_text) texts = { 0 };

	vector_each (command, &whole->process_commands)
		dict_add(&texts, { command->time, command->pid })->text = command->text;
	vector_each (process, &prologue->processes) {
		const struct exec_text *found = dict_find(&texts, process->exec);

		if (found)
			vector_push(&part->process_commands, { process->key, 0, found->text });
	}
	dict_deinit(&texts);
}

void command_lines_add_later(const struct header *whole, u64 since, struct header *part)
{
	vector_each (command, &whole->process_commands) {
		if (command->time >= since)
			vector_push(&part->process_commands, *command);
	}
}

void command_lines_deinit(struct command_lines *lines)
{
	vector_deinit(&lines->unread);
}
