#include "read/ftrace/stream.h"

#include <inttypes.h>

enum {
	BLOCK_SIZE = 1 << 16,
	COUNT_SIZE = 4,
	CHUNK_HEAD_SIZE = 8,
};

static const char truncated[] = "the file is truncated: some of a CPU's data is missing";

static struct tml_error *add_block(struct tml_dat_stream *stream, struct tml_dat_block block)
{
	return tml_vec_push(&stream->blocks, block) ? NULL : tml_error_nomem();
}

static struct tml_error *add_fault(struct tml_dat_stream *stream, uint64_t offset,
				   const char *fault)
{
	uint64_t end = stream->ring.offset + stream->ring.size;
	return add_block(stream, (struct tml_dat_block){ offset, end > offset ? end - offset : 1,
							 .fault = fault });
}

static struct tml_error *list_pages(const struct tml_content *content, uint32_t page_size,
				    struct tml_dat_stream *stream)
{
	uint64_t offset = stream->ring.offset, end = offset + stream->ring.size;
	for (uint64_t size; offset < TML_MIN(end, content->size); offset += size) {
		size = TML_MIN(TML_MIN(end, content->size) - offset,
			       TML_MAX(page_size, BLOCK_SIZE));
		TML_TRY(add_block(stream, (struct tml_dat_block){ offset, .size = size }));
	}
	return offset < end ? add_fault(stream, offset, truncated) : NULL;
}

/** A count of chunks comes first, which not every trace-cmd includes in the ring's size. */
static struct tml_error *list_chunks(const struct tml_dat_file *file, struct tml_dat_stream *stream)
{
	uint64_t offset = stream->ring.offset + COUNT_SIZE, end = offset + stream->ring.size;
	while (offset + COUNT_SIZE < end) {
		if (offset + CHUNK_HEAD_SIZE > file->content.size)
			return add_fault(stream, offset, truncated);
		char head[CHUNK_HEAD_SIZE];
		TML_TRY(tml_content_read(&file->content, offset, head, sizeof(head)));
		struct tml_dat_block block = {
			offset + sizeof(head), tml_kernel_load(file->abi, head, 4),
			.unpacked_size = (uint32_t)tml_kernel_load(file->abi, head + 4, 4)
		};
		if (!block.size || !block.unpacked_size || block.offset + block.size > end)
			return add_fault(stream, offset,
					 "the size of a compressed chunk is corrupt");
		TML_TRY(add_block(stream, block));
		offset = block.offset + block.size;
	}
	return NULL;
}

static struct tml_error *load(const struct tml_dat_file *file, const struct tml_dat_block *block,
			      struct tml_buf *buf)
{
	buf->size = 0;
	if (block->fault)
		return tml_error_at(TML_ERROR_DAMAGED, file->content.path, block->offset, "%s",
				    block->fault);
	if (block->unpacked_size)
		return tml_dat_unpack(file, block->offset, (uint32_t)block->size,
				      block->unpacked_size, buf);
	return tml_content_append(&file->content, block->offset, block->size, buf);
}

struct tml_error *tml_dat_block_walk(const struct tml_dat_header *header,
				     const struct tml_dat_stream *stream,
				     const struct tml_dat_block *block, struct tml_buf *scratch,
				     struct tml_dat_visitor *visitor)
{
	struct tml_error *err = load(&header->file, block, scratch);
	if (err)
		return tml_error_code(err) == TML_ERROR_DAMAGED
			       ? visitor->damage(visitor, block->size, err)
			       : err;
	const struct tml_content *content = &header->file.content;
	size_t page_size = header->instances.data[stream->ring.instance].page_size;
	bool is_plain = !block->unpacked_size;
	bool is_cut = is_plain && stream->ring.offset + stream->ring.size > content->size;
	struct tml_dat_page page = { 0 };
	for (size_t at = 0; at < scratch->size && !err; at += page_size) {
		struct tml_text bytes = { scratch->data + at,
					  TML_MIN(scratch->size - at, page_size) };
		err = tml_dat_page_read(header, bytes, is_cut && bytes.size < page_size, &page);
		if (!err) {
			err = visitor->page(visitor, &page);
		} else if (tml_error_code(err) == TML_ERROR_DAMAGED) {
			err = tml_error_prefix(err, "%s: byte %" PRIu64 ": %s", content->path,
					       block->offset + (is_plain ? at : 0),
					       is_plain ? "" : "once decompressed, ");
			err = visitor->damage(visitor, bytes.size, err);
		}
	}
	tml_vec_deinit(&page.records);
	return err;
}

struct indexer {
	struct tml_dat_visitor visitor;
	struct tml_dat_stream *stream;
	struct tml_dat_block *block;
	int64_t last_ns;
};

static struct tml_error *index_page(struct tml_dat_visitor *visitor,
				    const struct tml_dat_page *page)
{
	struct indexer *self = (struct indexer *)visitor;
	struct tml_dat_stream *stream = self->stream;
	tml_vec_each(record, &page->records) {
		if (!tml_map_add(&stream->seen, record->tracepoint->id, 1))
			return tml_error_nomem();
		if (record->time_ns < self->last_ns && !stream->backward_offset)
			stream->backward_offset = self->block->offset;
		self->last_ns = record->time_ns;
		tml_bounds_widen(&self->block->reach, record->time_ns);
	}
	return NULL;
}

static struct tml_error *index_damage(struct tml_dat_visitor *visitor, uint64_t size,
				      struct tml_error *cause)
{
	(void)size;
	(void)visitor;
	tml_error_destroy(cause);
	return NULL;
}

struct tml_error *tml_dat_stream_index(const struct tml_dat_header *header,
				       const struct tml_monitor *monitor,
				       struct tml_dat_stream *stream)
{
	const struct tml_dat_instance *instance = &header->instances.data[stream->ring.instance];
	TML_TRY(instance->is_compressed
			? list_chunks(&header->file, stream)
			: list_pages(&header->file.content, instance->page_size, stream));
	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	struct indexer self = { { index_page, index_damage }, stream, .last_ns = TML_NO_TIME };
	stream->bounds = TML_NO_BOUNDS;
	tml_vec_each(block, &stream->blocks) {
		TML_TRY(tml_check_cancel(monitor));
		self.block = block;
		block->before_ns = self.last_ns;
		block->reach = TML_NO_BOUNDS;
		TML_TRY(tml_dat_block_walk(header, stream, block, &scratch, &self.visitor));
		tml_bounds_widen(&stream->bounds, block->reach.first_ns);
		tml_bounds_widen(&stream->bounds, block->reach.last_ns);
	}
	int64_t after_ns = TML_MAX_TIME;
	for (size_t i = stream->blocks.count; i--;) {
		struct tml_dat_block *block = &stream->blocks.data[i];
		struct tml_bounds own = block->reach;
		block->reach =
			(struct tml_bounds){ block->before_ns, TML_MAX(own.last_ns, after_ns) };
		if (own.first_ns != TML_NO_TIME) {
			block->reach.first_ns = TML_MIN(block->before_ns, own.first_ns);
			after_ns = own.first_ns;
		}
	}
	return NULL;
}

void tml_dat_stream_deinit(struct tml_dat_stream *stream)
{
	tml_vec_deinit(&stream->blocks);
	tml_map_deinit(&stream->seen);
}
