#include "export/perfetto/writer.h"

#include "model/cell.h"
#include "write/escape.h"

enum {
	SEQUENCE = 1,
	BUNDLE_SIZE = 16 << 10,
};

void tml_pf_writer_init(struct tml_pf_writer *writer, struct tml_output *out,
			struct tml_bounds bounds, struct tml_range range)
{
	*writer = (struct tml_pf_writer){ out,
					  &out->buf,
					  { bounds.first_ns, bounds.last_ns },
					  .shift_ns = bounds.first_ns < 0
							      ? tml_elapsed(bounds.first_ns, 0)
							      : 0 };
	writer->range = (struct tml_range){ tml_pf_clip(writer, range.begin_ns),
					    tml_pf_clip(writer, range.end_ns) };
	size_t packet = tml_pb_begin(writer->buf, TML_PF_TRACE_PACKET);
	tml_pb_put_varint(writer->buf, TML_PF_PACKET_SEQUENCE, SEQUENCE);
	tml_pb_put_varint(writer->buf, TML_PF_PACKET_FLAGS, TML_PF_STATE_CLEARED);
	tml_pb_end(writer->buf, packet);
}

void tml_pf_writer_deinit(struct tml_pf_writer *writer)
{
	tml_vec_each(bundle, &writer->bundles)
		tml_buf_deinit(bundle);
	tml_vec_deinit(&writer->bundles);
}

struct tml_pf_message tml_pf_begin_packet(struct tml_pf_writer *writer, int64_t time_ns,
					  uint32_t field)
{
	struct tml_buf *buf = writer->buf;
	size_t packet = tml_pb_begin(buf, TML_PF_TRACE_PACKET);
	if (time_ns != TML_NO_TIME)
		tml_pb_put_explicit(buf, TML_PF_PACKET_TIMESTAMP,
				    (uint64_t)time_ns + writer->shift_ns);
	tml_pb_put_varint(buf, TML_PF_PACKET_SEQUENCE, SEQUENCE);
	return (struct tml_pf_message){ buf, packet, tml_pb_begin(buf, field) };
}

static void put_bundle(struct tml_pf_writer *writer, size_t cpu)
{
	struct tml_buf *events = &writer->bundles.data[cpu];
	if (!tml_pf_ensure(writer, !events->failed) || !events->size)
		return;
	struct tml_pf_message bundle =
		tml_pf_begin_packet(writer, TML_NO_TIME, TML_PF_PACKET_BUNDLE);
	tml_pb_put_explicit(bundle.buf, TML_PF_BUNDLE_CPU, cpu);
	tml_buf_put(bundle.buf, events->data, events->size);
	tml_pf_end(bundle);
	events->size = 0;
}

struct tml_pf_message tml_pf_begin_ftrace(struct tml_pf_writer *writer, int64_t time_ns,
					  uint32_t cpu, int32_t tid, uint32_t field)
{
	struct tml_buf *buf = writer->buf; // once it has failed, nothing in it is used
	if (tml_pf_ensure(writer, tml_vec_cover(&writer->bundles, cpu))) {
		buf = &writer->bundles.data[cpu];
		if (buf->size >= BUNDLE_SIZE)
			put_bundle(writer, cpu);
	}
	size_t event = tml_pb_begin(buf, TML_PF_BUNDLE_EVENT);
	tml_pb_put_explicit(buf, TML_PF_FTRACE_TIMESTAMP, (uint64_t)time_ns + writer->shift_ns);
	tml_pb_put_explicit(buf, TML_PF_FTRACE_TID, (uint32_t)tid);
	return (struct tml_pf_message){ buf, event, tml_pb_begin(buf, field) };
}

struct tml_pf_message tml_pf_begin_event(struct tml_pf_writer *writer, int64_t time_ns,
					 uint64_t track, enum tml_pf_event_type type)
{
	struct tml_pf_message event = tml_pf_begin_packet(writer, time_ns, TML_PF_PACKET_EVENT);
	tml_pb_put_varint(event.buf, TML_PF_EVENT_TYPE, type);
	tml_pb_put_varint(event.buf, TML_PF_EVENT_TRACK, track);
	return event;
}

struct tml_error *tml_pf_drain(struct tml_pf_writer *writer)
{
	return tml_output_drain(writer->out);
}

struct tml_error *tml_pf_finish(struct tml_pf_writer *writer)
{
	for (size_t cpu = 0; cpu < writer->bundles.count; cpu++) {
		put_bundle(writer, cpu);
		TML_TRY(tml_pf_drain(writer));
	}
	return NULL;
}

void tml_pf_put_text(struct tml_buf *buf, uint32_t field, struct tml_text text)
{
	size_t start = tml_pb_begin(buf, field);
	tml_escape_printable(buf, text);
	tml_pb_end(buf, start);
}

void tml_pf_put_label(struct tml_buf *buf, uint32_t field, struct tml_text text, const char *suffix)
{
	size_t start = tml_pb_begin(buf, field);
	tml_escape_printable(buf, text);
	tml_buf_puts(buf, suffix);
	tml_pb_end(buf, start);
}

void tml_pf_annotate(struct tml_pf_message event, const char *name, enum tml_column_kind kind,
		     struct tml_cell cell)
{
	if (!cell.present)
		return;
	struct tml_buf *buf = event.buf;
	size_t annotation = tml_pb_begin(buf, TML_PF_EVENT_ANNOTATION);
	tml_pf_put_text(buf, TML_PF_ANNOTATION_NAME, tml_text_of(name));
	if (!tml_kind_is_number(kind))
		tml_pf_put_text(buf, TML_PF_ANNOTATION_TEXT, tml_cell_as_text(&cell));
	else if (tml_kind_is_real(kind))
		tml_pb_put_double(buf, TML_PF_ANNOTATION_REAL, cell.real);
	else if (tml_cell_as_integer(kind, &cell) < 0)
		tml_pb_put_explicit(buf, TML_PF_ANNOTATION_INT, cell.u);
	else
		tml_pb_put_explicit(buf, TML_PF_ANNOTATION_UINT, cell.u);
	tml_pb_end(buf, annotation);
}

struct tml_pf_entry tml_pf_begin_entry(struct tml_pf_writer *writer, uint32_t table, uint32_t iid)
{
	struct tml_pf_message data =
		tml_pf_begin_packet(writer, TML_NO_TIME, TML_PF_PACKET_INTERNED);
	size_t start = tml_pb_begin(data.buf, table);
	tml_pb_put_varint(data.buf, TML_PF_ENTRY_IID, iid);
	return (struct tml_pf_entry){ data, start };
}

void tml_pf_end_entry(struct tml_pf_entry entry)
{
	tml_pb_end(entry.data.buf, entry.start);
	tml_pf_end(entry.data);
}

void tml_pf_intern(struct tml_pf_writer *writer, uint32_t table, uint32_t iid, struct tml_text text)
{
	struct tml_pf_entry entry = tml_pf_begin_entry(writer, table, iid);
	tml_pf_put_text(writer->buf, TML_PF_ENTRY_TEXT, text);
	tml_pf_end_entry(entry);
}

struct tml_pf_message tml_pf_begin_track(struct tml_pf_writer *writer, uint64_t parent,
					 const char *name)
{
	// Perfetto finds a track's thread at the time of its description or of its first event,
	// whichever is earlier. Only the latter is sure to lie in that thread's life.
	struct tml_pf_message track =
		tml_pf_begin_packet(writer, writer->range.end_ns, TML_PF_PACKET_TRACK);
	tml_pb_put_varint(track.buf, TML_PF_TRACK_UUID, ++writer->last_uuid);
	tml_pb_put_varint(track.buf, TML_PF_TRACK_PARENT, parent);
	tml_pf_put_text(track.buf, TML_PF_TRACK_NAME, tml_text_of(name));
	return track;
}

uint64_t tml_pf_add_track(struct tml_pf_writer *writer, uint64_t parent, const char *name)
{
	tml_pf_end(tml_pf_begin_track(writer, parent, name));
	return writer->last_uuid;
}
