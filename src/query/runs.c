#include "query/runs.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/vec.h"
#include "write/output.h"

enum {
	MIN_READ_SIZE = 1 << 10,
	MAX_READ_SIZE = 1 << 16,
};

/** In the file, each record follows its size, as LEB128. */
struct run {
	uint64_t offset, end; /**< What is not yet in `buf`. */
	struct tml_buf buf;
	size_t pos;		/**< In `buf`, after `record`. */
	struct tml_text record; /**< The least that was not taken. Empty at the end. */
};

struct tml_runs {
	struct tml_output file;
	uint64_t run_start, file_size;
	size_t memory;
	TML_VEC(struct run) runs;
	TML_VEC(struct run *) heap; /**< Once merging: the runs that have records, least first. */
	bool is_merging;
};

struct tml_error *tml_runs_create(size_t memory, struct tml_runs **ret)
{
	TML_AUTO_FREE struct tml_runs *runs = calloc(1, sizeof(*runs));
	if (!runs)
		return tml_error_nomem();
	TML_TRY(tml_scratch_open(&runs->file.fd));
	runs->file.name = TML_SCRATCH_NAME;
	runs->memory = memory;
	*ret = TML_TAKE(runs);
	return NULL;
}

struct tml_error *tml_runs_add(struct tml_runs *runs, struct tml_text record)
{
	struct tml_buf *buf = &runs->file.buf;
	size_t start = buf->size;
	tml_buf_put_varint(buf, record.size);
	tml_buf_put(buf, record.data, record.size);
	runs->file_size += buf->size - start;
	return tml_output_drain(&runs->file);
}

struct tml_error *tml_runs_end_run(struct tml_runs *runs)
{
	struct run run = { .offset = runs->run_start, .end = runs->file_size };
	runs->run_start = run.end;
	if (run.offset < run.end && !tml_vec_push(&runs->runs, run))
		return tml_error_nomem();
	return tml_output_flush(&runs->file);
}

/** Makes @p size bytes wait in the buffer of @p run, or all that it has left. */
static struct tml_error *refill(const struct tml_runs *runs, struct run *run, size_t size)
{
	size_t waiting = run->buf.size - run->pos;
	if (waiting >= size || run->offset == run->end)
		return NULL;
	if (waiting)
		memmove(run->buf.data, run->buf.data + run->pos, waiting);
	run->buf.size = waiting;
	run->pos = 0;

	size_t share = TML_MIN(runs->memory / runs->runs.count, (size_t)MAX_READ_SIZE);
	size = TML_MAX(size, TML_MAX(share, (size_t)MIN_READ_SIZE)) - waiting;
	size = (size_t)TML_MIN(size, run->end - run->offset);
	char *room = tml_buf_reserve(&run->buf, size);
	if (!room)
		return tml_error_nomem();
	TML_TRY(tml_read_at(runs->file.fd, runs->file.name, run->offset, room, size));
	run->buf.size += size;
	run->offset += size;
	return NULL;
}

static struct tml_error *advance(const struct tml_runs *runs, struct run *run)
{
	TML_TRY(refill(runs, run, TML_VARINT_MAX));
	const uint8_t *data = (const uint8_t *)run->buf.data, *pos = data + run->pos;
	uint64_t size = 0; // and so it stays at the end of the run
	tml_varint_get(&pos, data + run->buf.size, &size);
	run->pos = (size_t)(pos - data);
	TML_TRY(refill(runs, run, (size_t)size));
	run->record = (struct tml_text){ run->buf.data + run->pos, (size_t)size };
	run->pos += (size_t)size;
	return NULL;
}

static bool is_less(const struct run *a, const struct run *b)
{
	return tml_text_compare(a->record, b->record) < 0;
}

static void sift_down(struct run **heap, size_t count, size_t index)
{
	struct run *run = heap[index];
	for (size_t child; (child = 2 * index + 1) < count; index = child) {
		child += child + 1 < count && is_less(heap[child + 1], heap[child]);
		if (!is_less(heap[child], run))
			break;
		heap[index] = heap[child];
	}
	heap[index] = run;
}

static struct tml_error *start_merge(struct tml_runs *runs)
{
	runs->is_merging = true;
	tml_vec_each(run, &runs->runs) {
		TML_TRY(advance(runs, run));
		if (!tml_vec_push(&runs->heap, run))
			return tml_error_nomem();
	}
	for (size_t i = runs->heap.count / 2; i > 0; i--)
		sift_down(runs->heap.data, runs->heap.count, i - 1);
	return NULL;
}

static struct tml_error *drop_least(struct tml_runs *runs)
{
	struct run **heap = runs->heap.data;
	TML_TRY(advance(runs, heap[0]));
	if (!heap[0]->record.size)
		heap[0] = heap[--runs->heap.count];
	sift_down(heap, runs->heap.count, 0);
	return NULL;
}

struct tml_error *tml_runs_take(struct tml_runs *runs, struct tml_text *ret)
{
	if (!runs->is_merging)
		TML_TRY(start_merge(runs));
	else if (runs->heap.count)
		TML_TRY(drop_least(runs));
	*ret = runs->heap.count ? runs->heap.data[0]->record : (struct tml_text){ 0 };
	return NULL;
}

void tml_runs_destroy(struct tml_runs *runs)
{
	if (!runs)
		return;
	tml_vec_each(run, &runs->runs)
		tml_buf_deinit(&run->buf);
	tml_vec_deinit(&runs->runs);
	tml_vec_deinit(&runs->heap);
	tml_close(&runs->file.fd);
	tml_output_deinit(&runs->file);
	free(runs);
}
