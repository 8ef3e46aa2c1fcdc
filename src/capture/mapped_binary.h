/*
 * One file that a recording may need: a binary, a JIT map or a jitdump. It is opened soon after it
 * was mapped, watched for signs that it is no longer what ran, and copied to the cache.
 */
#pragma once

#include "binary/object.h"
#include "capture/held_files.h"
#include "capture/recorded_processes.h"
#include "perfdata/header.h"

struct mapped_binary {
	struct {
		struct file_identity identity; /* of a binary whose mappings have no build id */
		u32 path;		       /* a number that stands for the path */
		s32 writer;		       /* the pid of a JIT map or a jitdump */
		struct build_id id;
	} key;
	enum object_kind kind; /* OBJECT_JIT, OBJECT_JIT_DUMP or, for all others, OBJECT_FILE */
	bool in_kernel, is_sampled;

	/* The latest mapping, the process that made it, and the same for the earliest mapping. */
	struct mmap_record mapping;
	s32 pid, first_pid;
	u64 time, first_time;

	struct held_file file;
	bool is_due;	       /* it should be opened in this round */
	struct stat status;    /* of a binary when it was first opened, or else of the open file */
	s64 started, ended;    /* the dates of the process that writes a JIT's file, or 0 */
	bool is_refused;       /* the file is not, or was not always, the one that ran */
	bool is_copied;	       /* or that has failed */
	char *copy;	       /* the path in the cache, or NULL */
	struct build_id found; /* the build id of the file */
};

/* Opens the file if it is not open, and checks it. Call it again whenever it has been mapped. */
void mapped_binary_open(struct mapped_binary *binary, const struct recorded_processes *processes);

/* Copies the open file to the cache, or only reads its build id if `cache` is NULL. */
struct error *mapped_binary_copy(struct mapped_binary *binary, const char *cache);

/* Puts the copy, or the news that the file was refused, among the recording's kept files. */
struct error *mapped_binary_keep(const struct mapped_binary *binary, const struct header *header,
				 const char *cache);

/* Moves what an earlier part of the recording has opened, found and copied to a new entry. */
void mapped_binary_take_over(struct mapped_binary *binary, struct mapped_binary *earlier);

void mapped_binary_deinit(struct mapped_binary *binary);
