/**
 * The packets of a Perfetto trace. Perfetto sorts what it loads, so each thing is written as soon
 * as it is known. Only packets of equal times are taken in the order of the file.
 */
#pragma once

#include "base/vec.h"
#include "codec/protobuf.h"
#include "export/perfetto/schema.h"
#include "model/table.h"
#include "write/output.h"

/** Like a tml_buf, it remembers failure, until tml_pf_drain(). */
struct tml_pf_writer {
	struct tml_output *out;
	struct tml_buf *buf; /**< That of `out`. */
	struct tml_range
		range;	   /**< Of the export, within the input's bounds. Its end is included. */
	uint64_t shift_ns; /**< Added to each time, since Perfetto has none below 0. */
	uint64_t last_uuid;
	TML_VEC(struct tml_buf) bundles; /**< By CPU: kernel events that are in no packet yet. */
};

/** A message that is being appended to `buf`, and the one that holds it. */
struct tml_pf_message {
	struct tml_buf *buf;
	size_t outer, inner;
};

/** @p bounds are the input's, and it has times. */
void tml_pf_writer_init(struct tml_pf_writer *writer, struct tml_output *out,
			struct tml_bounds bounds, struct tml_range range);
void tml_pf_writer_deinit(struct tml_pf_writer *writer);

/** Call it now and then, between messages. */
struct tml_error *tml_pf_drain(struct tml_pf_writer *writer);
struct tml_error *tml_pf_finish(struct tml_pf_writer *writer);

/** Remembers that memory is short, unless @p is_done. Returns @p is_done. */
static inline bool tml_pf_ensure(struct tml_pf_writer *writer, bool is_done)
{
	writer->buf->failed |= !is_done;
	return is_done;
}

static inline int64_t tml_pf_clip(const struct tml_pf_writer *writer, int64_t time_ns)
{
	return TML_MIN(TML_MAX(time_ns, writer->range.begin_ns), writer->range.end_ns);
}

/** Starts a packet, and its @p field. @p time_ns may be TML_NO_TIME. */
struct tml_pf_message tml_pf_begin_packet(struct tml_pf_writer *writer, int64_t time_ns,
					  uint32_t field);

/** Starts an event of the kernel that @p tid emits, and its @p field. */
struct tml_pf_message tml_pf_begin_ftrace(struct tml_pf_writer *writer, int64_t time_ns,
					  uint32_t cpu, int32_t tid, uint32_t field);

struct tml_pf_message tml_pf_begin_event(struct tml_pf_writer *writer, int64_t time_ns,
					 uint64_t track, enum tml_pf_event_type type);

static inline void tml_pf_end(struct tml_pf_message message)
{
	tml_pb_end(message.buf, message.inner);
	tml_pb_end(message.buf, message.outer);
}

/** Writes @p text as UTF-8, with C escapes for what is not printable. */
void tml_pf_put_text(struct tml_buf *buf, uint32_t field, struct tml_text text);

/** The same, followed by a @p suffix of our own. */
void tml_pf_put_label(struct tml_buf *buf, uint32_t field, struct tml_text text,
		      const char *suffix);

/** Adds an argument to an event, unless @p cell is null. @p kind is that of the cell. */
void tml_pf_annotate(struct tml_pf_message event, const char *name, enum tml_column_kind kind,
		     struct tml_cell cell);

/** An entry of a table of InternedData, in a packet of its own. */
struct tml_pf_entry {
	struct tml_pf_message data;
	size_t start;
};

struct tml_pf_entry tml_pf_begin_entry(struct tml_pf_writer *writer, uint32_t table, uint32_t iid);
void tml_pf_end_entry(struct tml_pf_entry entry);

/** Writes an entry that is just a text. */
void tml_pf_intern(struct tml_pf_writer *writer, uint32_t table, uint32_t iid,
		   struct tml_text text);

/** Starts to describe a track, whose id is then `last_uuid`. @p parent may be 0. */
struct tml_pf_message tml_pf_begin_track(struct tml_pf_writer *writer, uint64_t parent,
					 const char *name);

/** Returns a new track of slices. Perfetto shows those of one parent and name as one. */
uint64_t tml_pf_add_track(struct tml_pf_writer *writer, uint64_t parent, const char *name);
