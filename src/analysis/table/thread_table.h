/* Each thread's counts of the events, which `record -s` keeps. No filter applies to them. */
#pragma once

#include "session/session.h"

struct thread_row {
	struct {
		s32 pid, tid;
	} key;
};

struct thread_cell {
	struct {
		u32 row, event;
	} key;
	u64 count;
};

struct thread_table {
	const struct events *events;
	id_vector columns;	      /* the events that have counts */
	DICT(struct thread_row) rows; /* in the order in which the threads were counted */
	DICT(struct thread_cell) cells;
};

/* The session has been read, and must outlive the table. */
void thread_table_init(struct thread_table *table, const struct session *session);
void thread_table_deinit(struct thread_table *table);

u64 thread_table_count(const struct thread_table *table, u32 row, u32 event);
