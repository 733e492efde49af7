#include "read/ctf/metadata/packets.h"

#include "base/bytes.h"
#include "read/ctf/metadata/draft.h"

// CTF 1.8.3, section 7.1; CTF2-PMETA-1.0 adds the last field.
enum {
	MAGIC = 0x75d11d57,
	MAGIC_SIZE = 4,
	UUID_AT = 4,
	UUID_SIZE = 16,
	CONTENT_BITS_AT = 24,
	PACKET_BITS_AT = 28,
	COMPRESSION_AT = 32,
	ENCRYPTION_AT = 33,
	MAJOR_AT = 35,
	MINOR_AT = 36,
	HEADER_BITS_AT = 40,
	CTF1_HEADER_SIZE = 37,
	CTF2_HEADER_SIZE = 44,
};

struct packets {
	const char *path;
	const uint8_t *data;
	size_t pos, size;
};

bool tml_ctf_is_packetized(struct tml_text file)
{
	return file.size >= MAGIC_SIZE &&
	       (tml_le32(file.data) == MAGIC || tml_be32(file.data) == MAGIC);
}

static uint32_t load(const struct packets *packets, size_t field)
{
	const uint8_t *bytes = packets->data + packets->pos + field;
	return tml_le32(packets->data) == MAGIC ? tml_le32(bytes) : tml_be32(bytes);
}

static struct tml_error *damaged(const struct packets *packets, const char *cause)
{
	return tml_error_at(TML_ERROR_DAMAGED, packets->path, packets->pos,
			    "a metadata packet %s; copy the trace again, or record it anew", cause);
}

static struct tml_error *need(const struct packets *packets, size_t size)
{
	size_t left = packets->size - packets->pos;
	if (size <= left)
		return NULL;
	return tml_error_at(TML_ERROR_DAMAGED, packets->path, packets->pos,
			    "the metadata ends early: a packet needs %zu bytes, %zu remain%s", size,
			    left, TML_CTF_REMEDY_UNFLUSHED);
}

static struct tml_error *check_header(const struct packets *packets, size_t *ret_size)
{
	const uint8_t *header = packets->data + packets->pos;
	TML_TRY(need(packets, CTF1_HEADER_SIZE));
	if (load(packets, 0) != MAGIC)
		return damaged(packets, "lacks its magic number");
	if (memcmp(header + UUID_AT, packets->data + UUID_AT, UUID_SIZE) != 0)
		return damaged(packets, "has another UUID than the first");
	unsigned major = header[MAJOR_AT], minor = header[MINOR_AT];
	if (!(major == 1 && minor == 8) && !(major == 2 && minor == 0))
		return tml_error_at(TML_ERROR_FORMAT, packets->path, packets->pos,
				    "a metadata packet is of CTF %u.%u" TML_CTF_REMEDY_VERSION,
				    major, minor);
	if (header[COMPRESSION_AT] || header[ENCRYPTION_AT])
		return tml_error_at(TML_ERROR_FORMAT, packets->path, packets->pos,
				    "a metadata packet is %s; have the tracer write plain metadata",
				    header[COMPRESSION_AT] ? "compressed" : "encrypted");
	*ret_size = major == 1 ? CTF1_HEADER_SIZE : CTF2_HEADER_SIZE;
	TML_TRY(need(packets, *ret_size));
	if (major == 2 && load(packets, HEADER_BITS_AT) != 8 * CTF2_HEADER_SIZE)
		return damaged(packets, "gives a wrong size for its header");
	return NULL;
}

static struct tml_error *take_packet(struct packets *packets, struct tml_buf *text)
{
	size_t header_size = 0;
	TML_TRY(check_header(packets, &header_size));
	uint32_t content_bits = load(packets, CONTENT_BITS_AT);
	uint32_t packet_bits = load(packets, PACKET_BITS_AT);
	if (content_bits % 8 || packet_bits % 8)
		return damaged(packets, "has a size that is not whole bytes");
	if (content_bits / 8 < header_size)
		return damaged(packets, "is smaller than its header");
	if (content_bits > packet_bits)
		return damaged(packets, "is smaller than its content");
	TML_TRY(need(packets, packet_bits / 8));
	tml_buf_put(text, packets->data + packets->pos + header_size,
		    content_bits / 8 - header_size);
	packets->pos += packet_bits / 8;
	return NULL;
}

/** A few stray bytes, such as an editor's newline, may follow the last packet. */
static bool at_end(const struct packets *packets)
{
	size_t left = packets->size - packets->pos;
	return !left ||
	       (left < CTF1_HEADER_SIZE && packets->data[packets->pos] != packets->data[0]);
}

struct tml_error *tml_ctf_join_packets(const char *path, struct tml_text file, struct tml_buf *text)
{
	struct packets packets = { path, (const uint8_t *)file.data, 0, file.size };
	if (!tml_buf_reserve(text, file.size))
		return tml_error_nomem();
	while (!at_end(&packets))
		TML_TRY(take_packet(&packets, text));
	return tml_buf_check(text);
}
