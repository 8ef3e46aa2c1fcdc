#include "session/batch.h"

#include "base/file.h"

struct error *batch_evict(struct batch *batch, struct spool *spool)
{
	if (batch->offset == NOT_IN_FILE) {
		if (spool->fd < 0)
			spool->fd = file_create_temporary();
		if (spool->fd < 0 || !file_write(spool->fd, batch->bytes, batch->size))
			return error_from_errno(
				"cannot write a temporary file (TMPDIR says where)");
		batch->fd = spool->fd;
		batch->offset = spool->size;
		spool->size += batch->size;
	}
	batch_release(batch);
	return NULL;
}

bool batch_load(struct batch *batch)
{
	if (batch->bytes)
		return true;
	batch->bytes = batch->memory.block = memory_resize(NULL, batch->size, 1);
	return file_read_at(batch->fd, batch->bytes, batch->size, batch->offset);
}

void batch_release(struct batch *batch)
{
	run_memory_release(&batch->memory);
	batch->bytes = NULL;
}

void batches_release(batch_vector *batches)
{
	vector_each (batch, batches)
		batch_release(batch);
	batches->count = 0;
}
