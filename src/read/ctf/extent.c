#include "read/ctf/extent.h"

#include <xxhash.h>

// An index file is big-endian: a header of four 32-bit words, then an entry for each packet.
#define INDEX_MAGIC UINT32_C(0xc1f1dcc1)
enum {
	INDEX_HEADER_SIZE = 16,
	INDEX_MAJOR_AT = 4,
	INDEX_ENTRY_SIZE_AT = 12,
	ENTRY_PACKET_BITS_AT = 8,
	ENTRY_BEGIN_AT = 24,
	MIN_ENTRY_SIZE = 56,
	MAX_ENTRY_SIZE = 1024,
};

enum {
	BULK_READ_SIZE = 64 << 10,
	SMALL_PACKET_SIZE = 2 << 10, // reading straight through these beats a system call for each
};

/** Adds a packet to the extents of its file, which reach to the end of the file. */
static bool add_packet(struct tml_ctf_extents *extents, struct tml_ctf_extent packet,
		       uint64_t granule)
{
	size_t count = extents->list.count;
	if (count && extents->list.data[count - 1].file == packet.file) {
		struct tml_ctf_extent *last = &extents->list.data[count - 1];
		if (packet.offset - last->offset < granule) {
			last->last_packet = packet.offset;
			return true;
		}
		last->end = packet.offset;
	} else {
		packet.offset = 0;
	}
	packet.end = packet.file->size;
	return tml_vec_push(&extents->list, packet);
}

static uint64_t fingerprint(const struct tml_ctf_packet *packet)
{
	const uint64_t *values = packet->roles.values;
	const uint64_t facts[] = { values[TML_CTF_ROLE_CLOCK], values[TML_CTF_ROLE_SEQUENCE],
				   values[TML_CTF_ROLE_END_CLOCK], packet->size };
	bool is_numbered = tml_ctf_role_seen(&packet->roles, TML_CTF_ROLE_SEQUENCE);
	return XXH3_64bits(facts, is_numbered ? 2 * sizeof(*facts) : sizeof(facts));
}

struct tml_error *tml_ctf_extents_hop(struct tml_ctf_head_reader *reader,
				      const struct tml_file *file, uint64_t granule,
				      struct tml_ctf_extents *extents,
				      struct tml_ctf_packet *ret_first)
{
	size_t read_ahead = reader->read_ahead;
	ret_first->channel = NULL;
	for (uint64_t offset = 0; offset < file->size;) {
		struct tml_ctf_packet packet;
		TML_TRY(tml_ctf_head_probe(reader, file, offset, &packet));
		if (packet.channel) {
			bool stands_alone = tml_ctf_packet_stands_alone(&packet);
			const struct tml_ctf_extent extent = {
				file, offset, .last_packet = offset,
				.begin_cycles = packet.roles.values[TML_CTF_ROLE_CLOCK],
				.fingerprint = fingerprint(&packet)
			};
			if (!add_packet(extents, extent, stands_alone ? granule : UINT64_MAX))
				return tml_error_nomem();
			if (!ret_first->channel)
				*ret_first = packet;
		}
		if (packet.channel && packet.size <= file->size - offset) {
			offset += packet.size;
			reader->read_ahead =
				packet.size < SMALL_PACKET_SIZE ? BULK_READ_SIZE : read_ahead;
		} else {
			TML_TRY(tml_ctf_head_search(reader, file, offset + 1, file->size, &offset));
		}
	}
	reader->read_ahead = read_ahead;
	if (!ret_first->channel && !add_packet(extents, (struct tml_ctf_extent){ .file = file }, 0))
		return tml_error_nomem();
	return NULL;
}

/** Sets @p ret to the size of an entry, or to 0 if this is no index that we know. */
static struct tml_error *read_index_header(const struct tml_file *index, size_t *ret)
{
	*ret = 0;
	uint8_t header[INDEX_HEADER_SIZE];
	if (index->size <= sizeof(header))
		return NULL;
	TML_TRY(tml_file_read(index, 0, header, sizeof(header)));
	uint32_t size = tml_be32(header + INDEX_ENTRY_SIZE_AT);
	if (tml_be32(header) == INDEX_MAGIC && tml_be32(header + INDEX_MAJOR_AT) == 1 &&
	    size >= MIN_ENTRY_SIZE && size <= MAX_ENTRY_SIZE &&
	    (index->size - sizeof(header)) % size == 0)
		*ret = size;
	return NULL;
}

struct tml_error *tml_ctf_index_lists_packets(const struct tml_file *index, bool *ret)
{
	size_t entry_size;
	TML_TRY(read_index_header(index, &entry_size));
	*ret = entry_size;
	return NULL;
}

/** Adds the entries, and sets @p ret_last to the last if they tile the file in time order. */
static struct tml_error *read_index_entries(const struct tml_file *file,
					    const struct tml_file *index, size_t entry_size,
					    uint64_t granule, struct tml_ctf_extents *extents,
					    struct tml_ctf_extent *ret_last)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf storage = { 0 };
	struct tml_ctf_window window = { .offset = INDEX_HEADER_SIZE };
	struct tml_ctf_extent packet = { .file = file };
	while (window.offset + window.size < index->size) {
		TML_TRY(tml_ctf_window_load(index, window.offset + window.size,
					    BULK_READ_SIZE / entry_size * entry_size, &storage,
					    &window));
		for (size_t at = 0; at < window.size; at += entry_size) {
			const uint8_t *entry = window.data + at;
			uint64_t size = tml_be64(entry + ENTRY_PACKET_BITS_AT) / 8;
			uint64_t begin = tml_be64(entry + ENTRY_BEGIN_AT);
			if (tml_be64(entry) != packet.end || !size ||
			    size > file->size - packet.end || begin < packet.begin_cycles)
				return NULL;
			packet.offset = packet.last_packet = packet.end;
			packet.end += size;
			packet.begin_cycles = begin;
			if (!add_packet(extents, packet, granule))
				return tml_error_nomem();
		}
	}
	if (packet.end == file->size)
		*ret_last = packet;
	return NULL;
}

static bool begins_at(const struct tml_ctf_packet *packet, uint64_t cycles)
{
	return packet->channel && tml_ctf_packet_stands_alone(packet) &&
	       packet->roles.values[TML_CTF_ROLE_CLOCK] == cycles;
}

struct tml_error *tml_ctf_extents_from_index(struct tml_ctf_head_reader *reader,
					     const struct tml_file *file,
					     const struct tml_file *index, uint64_t granule,
					     struct tml_ctf_extents *extents,
					     struct tml_ctf_packet *ret_first)
{
	size_t first = extents->list.count, entry_size;
	struct tml_ctf_extent last_entry = { 0 };
	TML_TRY(read_index_header(index, &entry_size));
	if (entry_size)
		TML_TRY(read_index_entries(file, index, entry_size, granule, extents, &last_entry));
	if (last_entry.file) {
		struct tml_ctf_packet last;
		TML_TRY(tml_ctf_head_probe(reader, file, 0, ret_first));
		TML_TRY(tml_ctf_head_probe(reader, file, last_entry.offset, &last));
		if (begins_at(ret_first, extents->list.data[first].begin_cycles) &&
		    begins_at(&last, last_entry.begin_cycles))
			return NULL;
	}
	extents->list.count = first;
	ret_first->channel = NULL;
	return NULL;
}
