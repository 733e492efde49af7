#include "read/ctf/packet.h"

#include <assert.h>
#include <inttypes.h>

#include "base/units.h"

#define PACKET_MAGIC UINT32_C(0xc1fc1fc1)

enum {
	HEAD_READ_SIZE = 256,
	SEARCH_READ_SIZE = 64 << 10,
};

struct tml_error *tml_ctf_window_load(const struct tml_file *file, uint64_t offset, size_t size,
				      struct tml_buf *storage, struct tml_ctf_window *ret)
{
	*ret = (struct tml_ctf_window){ 0 };
	size = (size_t)TML_MIN(size, file->size - offset);
	char *data = tml_buf_reserve(storage, size + TML_CTF_SLACK);
	if (!data)
		return tml_error_nomem();
	TML_TRY(tml_file_read(file, offset, data, size));
	memset(data + size, 0, TML_CTF_SLACK);
	*ret = (struct tml_ctf_window){ file, offset, size, (const uint8_t *)data };
	return NULL;
}

struct tml_error *tml_ctf_head_reader_init(struct tml_ctf_head_reader *reader,
					   const struct tml_ctf_trace *trace)
{
	*reader = (struct tml_ctf_head_reader){ .trace = trace, .read_ahead = HEAD_READ_SIZE };
	reader->decoder.registers = calloc(trace->schema->register_count + 1, sizeof(uint64_t));
	return reader->decoder.registers ? NULL : tml_error_nomem();
}

void tml_ctf_head_reader_deinit(struct tml_ctf_head_reader *reader)
{
	free(TML_TAKE(reader->decoder.registers));
	tml_buf_deinit(&reader->storage);
}

static struct tml_error *damage(const char *format, ...) TML_PRINTF(1, 2);

static struct tml_error *damage(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(TML_ERROR_DAMAGED, format, args);
	va_end(args);
	return err;
}

/** Checks the header, and finds the channel. */
static struct tml_error *identify(const struct tml_ctf_trace *trace,
				  const struct tml_ctf_roles *roles, struct tml_ctf_packet *packet)
{
	const struct tml_ctf_schema *schema = trace->schema;
	uint64_t magic = roles->values[TML_CTF_ROLE_MAGIC];
	packet->has_swapped_magic = magic == __builtin_bswap32(PACKET_MAGIC);
	packet->has_foreign_uuid = roles->uuid && schema->has_uuid &&
				   memcmp(roles->uuid, schema->uuid, sizeof(schema->uuid)) != 0;
	if (tml_ctf_role_seen(roles, TML_CTF_ROLE_MAGIC) && magic != PACKET_MAGIC &&
	    !packet->has_swapped_magic)
		return damage("a packet should start here, but the magic number is 0x%08" PRIx64
			      ", not 0x%08" PRIx32,
			      magic, PACKET_MAGIC);
	if (!schema->stream_class_count)
		return damage("%s declares no stream", trace->metadata->path);

	packet->channel = trace->channels;
	if (tml_ctf_role_seen(roles, TML_CTF_ROLE_STREAM_CLASS))
		packet->channel =
			tml_ctf_trace_channel(trace, roles->values[TML_CTF_ROLE_STREAM_CLASS]);
	if (!packet->channel)
		return damage("the packet is of stream %" PRIu64 ", which %s does not declare",
			      roles->values[TML_CTF_ROLE_STREAM_CLASS], trace->metadata->path);
	return NULL;
}

static struct tml_error *measure(const struct tml_file *file, struct tml_ctf_packet *packet)
{
	const struct tml_ctf_roles *roles = &packet->roles;
	bool has_total = tml_ctf_role_seen(roles, TML_CTF_ROLE_PACKET_BITS);
	bool has_content = tml_ctf_role_seen(roles, TML_CTF_ROLE_CONTENT_BITS);
	packet->is_sized = has_total || has_content;

	uint64_t total = has_total     ? roles->values[TML_CTF_ROLE_PACKET_BITS]
			 : has_content ? roles->values[TML_CTF_ROLE_CONTENT_BITS]
				       : 8 * (file->size - packet->offset);
	packet->content_bits = has_content ? roles->values[TML_CTF_ROLE_CONTENT_BITS] : total;
	packet->size = total / 8 + (total % 8 != 0);
	if (has_total && total % 8)
		return damage("the packet's size, %" PRIu64 " bits, is not whole bytes", total);
	if (packet->content_bits > total)
		return damage("the packet's content, %" PRIu64 " bits, exceeds its size, %" PRIu64,
			      packet->content_bits, total);
	if (packet->content_bits < packet->head_bits)
		return damage("the packet's content, %" PRIu64
			      " bits, is less than its head, %" PRIu64,
			      packet->content_bits, packet->head_bits);
	return NULL;
}

/** Decodes the head from the window. Sets @p is_short if that ends too soon. */
static struct tml_error *decode_head(struct tml_ctf_head_reader *reader,
				     struct tml_ctf_packet *packet, bool *is_short)
{
	const struct tml_ctf_trace *trace = reader->trace;
	struct tml_ctf_decoder *d = &reader->decoder;
	size_t start = (size_t)(packet->offset - reader->window.offset);
	union tml_value cpu = { .i = TML_NO_CPU };
	d->data = reader->window.data + start;
	d->limit = 8 * (uint64_t)(reader->window.size - start);
	d->pos = d->bias = d->empty_elements = 0;
	d->roles = (struct tml_ctf_roles){ 0 };
	d->failed_step = NULL;

	enum tml_ctf_status status =
		tml_ctf_decode(d, tml_ctf_trace_plan(trace, trace->packet_header_plan));
	if (!status) {
		TML_TRY(identify(trace, &d->roles, packet));
		assert(packet->channel);
		d->slots = &cpu;
		status =
			tml_ctf_decode(d, tml_ctf_trace_plan(trace, packet->channel->context_plan));
		d->slots = NULL;
	}
	*is_short = status == TML_CTF_SHORT;
	if (status)
		return *is_short ? NULL : tml_ctf_decode_error(d, status);
	packet->head_bits = d->pos;
	packet->roles = d->roles;
	packet->cpu = cpu.u < TML_MAX_CPUS ? (int32_t)cpu.u : TML_NO_CPU;
	return measure(reader->window.file, packet);
}

static struct tml_error *read_head(struct tml_ctf_head_reader *reader, const struct tml_file *file,
				   struct tml_ctf_packet *packet)
{
	const struct tml_ctf_window *window = &reader->window;
	uint64_t offset = packet->offset, left = file->size - offset;
	uint64_t cycles = reader->decoder.cycles;
	size_t size = reader->read_ahead;
	bool is_short = window->file != file || offset - window->offset >= window->size;
	for (;;) {
		if (is_short)
			TML_TRY(tml_ctf_window_load(file, offset, size, &reader->storage,
						    &reader->window));
		TML_TRY(decode_head(reader, packet, &is_short));
		if (!is_short)
			return NULL;
		reader->decoder.cycles = cycles;
		uint64_t need = (reader->decoder.pos + 7) / 8;
		if (need > left)
			return damage(
				"the file is truncated: it ends %s byte%s into a packet's head",
				tml_count_label(left).text, tml_plural(left));
		if (need > TML_CTF_MAX_RECORD_SIZE)
			return damage("the packet's head exceeds the limit of %d MiB",
				      TML_CTF_MAX_RECORD_SIZE >> 20);
		size = TML_MAX(size, 2 * (size_t)need);
	}
}

struct tml_error *tml_ctf_head_read(struct tml_ctf_head_reader *reader, const struct tml_file *file,
				    uint64_t offset, struct tml_ctf_packet *ret)
{
	*ret = (struct tml_ctf_packet){ .offset = offset };
	struct tml_error *err = read_head(reader, file, ret);
	// With no window, it is the read that failed, and that error has its place already.
	if (err && reader->window.file && tml_error_code(err) == TML_ERROR_DAMAGED)
		return tml_error_prefix(err, "%s: byte %" PRIu64 ": ", file->path, offset);
	return err;
}

struct tml_error *tml_ctf_head_probe(struct tml_ctf_head_reader *reader,
				     const struct tml_file *file, uint64_t offset,
				     struct tml_ctf_packet *ret)
{
	*ret = (struct tml_ctf_packet){ .offset = offset };
	struct tml_error *err = read_head(reader, file, ret);
	if (!err || tml_error_code(err) != TML_ERROR_DAMAGED)
		return err;
	tml_error_destroy(err);
	ret->channel = NULL;
	return NULL;
}

/** The magic number is the header's first field, where there is one. */
static const struct tml_ctf_type *magic_field(const struct tml_ctf_schema *schema)
{
	if (!schema->packet_header || !schema->packet_header->type.member_count)
		return NULL;
	const struct tml_ctf_type *first =
		tml_ctf_type_of(schema->packet_header->type.members->type);
	return tml_ctf_has_role(first, TML_CTF_ROLE_MAGIC) ? first : NULL;
}

struct tml_error *tml_ctf_head_search(struct tml_ctf_head_reader *reader,
				      const struct tml_file *file, uint64_t offset, uint64_t end,
				      uint64_t *ret)
{
	*ret = end;
	const struct tml_ctf_type *field = magic_field(reader->trace->schema);
	if (!field)
		return NULL;
	uint32_t magic = field->big_endian ? htobe32(PACKET_MAGIC) : htole32(PACKET_MAGIC);
	TML_AUTO(tml_buf_deinit) struct tml_buf storage = { 0 };
	for (; offset < end; offset += SEARCH_READ_SIZE) {
		struct tml_ctf_window window;
		size_t size = (size_t)TML_MIN(end - offset, SEARCH_READ_SIZE + sizeof(magic) - 1);
		TML_TRY(tml_ctf_window_load(file, offset, size, &storage, &window));
		assert(window.data);
		const uint8_t *at = window.data, *window_end = at + window.size;
		for (; (at = memmem(at, (size_t)(window_end - at), &magic, sizeof(magic))); at++) {
			struct tml_ctf_packet packet;
			TML_TRY(tml_ctf_head_probe(reader, file,
						   offset + (size_t)(at - window.data), &packet));
			if (packet.channel) {
				*ret = packet.offset;
				return NULL;
			}
		}
	}
	return NULL;
}
