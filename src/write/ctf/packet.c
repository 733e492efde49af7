// A fatal signal can end a write early, but only between two pages of the file. So a packet that
// spans pages is written in three steps, each of which is sound wherever it stops:
//
// 1. The file grows by blank packets, one in each page.
// 2. The first blank becomes as large as all of them, and the events go into its padding.
// 3. Its head takes in the events.
#include "write/ctf/packet.h"

#include <assert.h>
#include <endian.h>
#include <unistd.h>

#include "base/file.h"

/** As the metadata declares it. A channel may do without the times or the CPU. */
struct head {
	uint32_t magic;
	uint8_t uuid[TML_CTF_UUID_SIZE];
	uint32_t channel;
	uint64_t instance;
	uint64_t begin_ns, end_ns;
	uint64_t content_bits, packet_bits;
	uint64_t sequence, discarded;
	uint32_t cpu;
};

enum {
	SMALLEST_PAGE = 4096,
	ALIGNMENT = 128, // of packets, so that no head spans pages
};
static_assert(sizeof(struct head) <= ALIGNMENT, "a head fits in the smallest packet");

#define MAGIC 0xc1fc1fc1

#define TIMES_START offsetof(struct head, begin_ns)
#define TIMES_END offsetof(struct head, content_bits)

/** Of what is written of a `struct head`. */
static size_t own_size(const struct tml_ctf_packets *self)
{
	struct tml_ctf_channel_spec channel = self->spec->channels[self->channel];
	return offsetof(struct head, cpu) + (channel.adds_cpu ? sizeof(uint32_t) : 0) -
	       (channel.is_timeless ? TIMES_END - TIMES_START : 0);
}

struct extent {
	uint64_t sequence;
	uint64_t begin_ns, end_ns;
	uint64_t content_bits;
	size_t size;
};

static void set_head(const struct tml_ctf_packets *self, char *packet, struct extent extent)
{
	struct head head = {
		.magic = htole32(MAGIC),
		.channel = htole32(self->channel),
		.instance = htole64(self->instance),
		.begin_ns = htole64(extent.begin_ns),
		.end_ns = htole64(extent.end_ns),
		.content_bits = htole64(extent.content_bits),
		.packet_bits = htole64(8 * (uint64_t)extent.size),
		.sequence = htole64(extent.sequence),
		.discarded = htole64(self->discarded),
		.cpu = htole32((uint32_t)self->cpu),
	};
	memcpy(head.uuid, self->spec->uuid, sizeof(head.uuid));
	size_t rest = self->spec->channels[self->channel].is_timeless ? TIMES_END : TIMES_START;
	memcpy(packet, &head, TIMES_START);
	memcpy(packet + TIMES_START, (const char *)&head + rest, own_size(self) - TIMES_START);
}

/** Returns the zeros that it adds, or NULL. */
static char *extend(struct tml_buf *buf, size_t size)
{
	char *room = tml_buf_reserve(buf, size);
	if (!room)
		return NULL;
	buf->size += size;
	return memset(room, 0, size);
}

void tml_ctf_packets_begin(struct tml_ctf_packets *self)
{
	assert(self->spec->is_draft || !self->scope.bytes.size);
	self->open.bytes.size = 0;
	extend(&self->open.bytes, own_size(self));
	tml_buf_put(&self->open.bytes, self->scope.bytes.data, self->scope.bytes.size);
	self->open.slack = self->scope.slack;
	self->head_size = self->open.bytes.size;
}

static struct tml_error *put(const struct tml_ctf_packets *self, const char *data, size_t size)
{
	return tml_write_at(self->fd, self->path, self->file_size, data, size);
}

static size_t rest_of_page(uint64_t offset)
{
	return SMALLEST_PAGE - offset % SMALLEST_PAGE;
}

static struct tml_error *put_blanks(struct tml_ctf_packets *self, size_t size)
{
	struct tml_buf *blanks = &self->blanks;
	struct extent extent = { self->sequence, self->begin_ns, self->begin_ns,
				 .content_bits = 8 * self->head_size };
	for (blanks->size = 0; blanks->size < size; extent.sequence++) {
		extent.size =
			TML_MIN(rest_of_page(self->file_size + blanks->size), size - blanks->size);
		char *blank = extend(blanks, extent.size);
		if (!blank)
			return tml_error_nomem();
		set_head(self, blank, extent);
	}
	return put(self, blanks->data, size);
}

static struct tml_error *put_packet(struct tml_ctf_packets *self, struct extent extent)
{
	char *packet = self->open.bytes.data;
	bool spans_pages = !self->spec->is_draft && extent.size > rest_of_page(self->file_size);
	if (spans_pages) {
		TML_TRY(put_blanks(self, extent.size));
		struct extent hollow = { extent.sequence, extent.begin_ns, extent.begin_ns,
					 8 * self->head_size, extent.size };
		set_head(self, packet, hollow);
		TML_TRY(put(self, packet, extent.size));
	}
	set_head(self, packet, extent);
	return put(self, packet, spans_pages ? self->head_size : extent.size);
}

struct tml_error *tml_ctf_packets_write(struct tml_ctf_packets *self, uint64_t end_ns)
{
	struct tml_buf *bytes = &self->open.bytes;
	struct extent extent = { self->sequence, self->begin_ns, end_ns,
				 .content_bits = 8 * (uint64_t)bytes->size - self->open.slack };
	if (!self->spec->is_draft)
		extend(bytes, -bytes->size % ALIGNMENT);
	TML_TRY(tml_buf_check(bytes));
	extent.size = bytes->size;
	struct tml_error *err = put_packet(self, extent);
	tml_ctf_packets_begin(self);
	// A full disk, unlike a signal, can stop a write at any byte.
	if (err && ftruncate(self->fd, (off_t)self->file_size) < 0)
		return tml_error_suffix(err, ", and its last packet may be damaged");
	if (err)
		return err;
	self->sequence++;
	self->file_size += extent.size;
	self->begin_ns = end_ns;
	return NULL;
}

void tml_ctf_packets_deinit(struct tml_ctf_packets *self)
{
	tml_close(&self->fd);
	tml_buf_deinit(&self->scope.bytes);
	tml_buf_deinit(&self->open.bytes);
	tml_buf_deinit(&self->blanks);
}
