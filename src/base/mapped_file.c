#include "base/mapped_file.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/file.h"

/*
 * A signal handler can reach only global state. It may take the lock, because no thread touches a
 * mapping while it holds the lock.
 */
static struct {
	pthread_mutex_t lock;
	struct mapped_file *first;
	struct sigaction on_bus_error, on_segmentation_fault; /* the previous handlers */
} mappings = { PTHREAD_MUTEX_INITIALIZER };

static struct mapped_file *enlist(struct span bytes, const char *path, const struct stat *status)
{
	struct mapped_file *file = NEW(struct mapped_file);

	*file = (struct mapped_file){ bytes, string_make_printable(string_copy(path)), *status,
				      .users = 1, .link = &mappings.first };
	pthread_mutex_lock(&mappings.lock);
	file->next = mappings.first;
	if (file->next)
		file->next->link = &file->next;
	mappings.first = file;
	pthread_mutex_unlock(&mappings.lock);
	return file;
}

struct mapped_file *mapped_file_create(int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status) != 0)
		return NULL;

	void *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	return bytes == MAP_FAILED ? NULL
				   : enlist((struct span){ bytes, status.st_size }, path, &status);
}

struct mapped_file *mapped_file_create_copy(int fd, const char *path, size_t extra)
{
	const int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_NORESERVE;
	struct stat status;

	if (fstat(fd, &status) != 0)
		return NULL;

	size_t size = status.st_size + extra;
	void *bytes = mmap(NULL, size, access, flags | MAP_ANONYMOUS, -1, 0);
	if (bytes == MAP_FAILED)
		return NULL;
	if (mmap(bytes, status.st_size, access, flags | MAP_FIXED, fd, 0) == MAP_FAILED) {
		munmap(bytes, size);
		return NULL;
	}
	return enlist((struct span){ bytes, size }, path, &status);
}

struct mapped_file *mapped_file_create_part(int fd, const char *path, u64 offset, size_t size)
{
	struct stat status;

	if (fstat(fd, &status) != 0 || (u64)status.st_size <= offset)
		return NULL;
	size = MIN(size, status.st_size - offset);

	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd,
			   (off_t)offset);
	return bytes == MAP_FAILED ? NULL : enlist((struct span){ bytes, size }, path, &status);
}

struct mapped_file *mapped_file_share(struct mapped_file *file)
{
	__atomic_add_fetch(&file->users, 1, __ATOMIC_RELAXED);
	return file;
}

void mapped_file_destroy(struct mapped_file *file)
{
	if (!file || __atomic_sub_fetch(&file->users, 1, __ATOMIC_ACQ_REL))
		return;
	pthread_mutex_lock(&mappings.lock);
	*file->link = file->next;
	if (file->next)
		file->next->link = file->link;
	pthread_mutex_unlock(&mappings.lock);
	munmap((void *)file->bytes.bytes, file->bytes.size);
	free(file->path);
	free(file);
}

/* Deleting or replacing a file does not change the mapped bytes, so neither counts here. */
static bool was_written_to(const struct mapped_file *file)
{
	const struct stat *then = &file->status;
	struct stat now;

	return stat(file->path, &now) == 0 && now.st_dev == then->st_dev &&
	       now.st_ino == then->st_ino &&
	       (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

static _Noreturn void give_up(const struct mapped_file *file, const char *why)
{
	const char *const parts[] = { "perch: error: ", file->path, why };

	array_each (part, parts)
		file_write(STDERR_FILENO, *part, strlen(*part));
	_exit(EXIT_FAILURE);
}

/* `lost` is an address whose page the kernel could not read, or NULL. */
static void check(const void *lost)
{
	pthread_mutex_lock(&mappings.lock);
	for (const struct mapped_file *file = mappings.first; file; file = file->next) {
		if (was_written_to(file))
			give_up(file, " changed while it was being read; run the command again\n");
		if ((uintptr_t)lost - (uintptr_t)file->bytes.bytes < file->bytes.size)
			give_up(file, " changed while it was being read, or its disk failed\n");
	}
	pthread_mutex_unlock(&mappings.lock);
}

void mapped_files_check(void)
{
	check(NULL);
}

static bool was_sent(const siginfo_t *signal)
{
	return signal->si_code <= 0;
}

void mapped_files_explain(const siginfo_t *fault)
{
	if (!was_sent(fault))
		check(fault->si_signo == SIGBUS ? fault->si_addr : NULL);
}

/*
 * If no changed file explains the fault, restores the previous handler. The faulting instruction
 * then runs again on return, and that handler gets the signal.
 */
static void on_fault(int number, siginfo_t *fault, void *context)
{
	mapped_files_explain(fault);
	sigaction(number,
		  number == SIGBUS ? &mappings.on_bus_error : &mappings.on_segmentation_fault,
		  NULL);
	if (was_sent(fault))
		raise(number);
}

/* SIGSEGV is caught too: bytes that change after validation can send a parser out of bounds. */
static void install_handlers(void)
{
	const struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };

	sigaction(SIGBUS, &action, &mappings.on_bus_error);
	sigaction(SIGSEGV, &action, &mappings.on_segmentation_fault);
}

void mapped_files_guard(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, install_handlers);
}
