/** The head of a packet: its header and context. */
#pragma once

#include "read/ctf/decode.h"
#include "read/ctf/trace.h"

/** No record, and no packet head, may be larger. */
enum {
	TML_CTF_MAX_RECORD_SIZE = 64 << 20
};

/** Part of a file, in memory. TML_CTF_SLACK readable bytes follow it. */
struct tml_ctf_window {
	const struct tml_file *file;
	uint64_t offset;
	size_t size;
	const uint8_t *data;
};

/** Reads up to @p size bytes, and fewer at the end of the file, into @p storage. */
struct tml_error *tml_ctf_window_load(const struct tml_file *file, uint64_t offset, size_t size,
				      struct tml_buf *storage, struct tml_ctf_window *ret);

struct tml_ctf_packet {
	const struct tml_ctf_channel *channel;
	uint64_t offset;
	uint64_t size; /**< In bytes. It may claim more than the file holds. */
	uint64_t head_bits, content_bits;
	bool is_sized; /**< If not, it is the rest of the file. */
	/** Hand-made traces have these faults throughout, and other readers let them pass. */
	bool has_swapped_magic, has_foreign_uuid;
	int32_t cpu;
	struct tml_ctf_roles roles;
};

/** Whether its records can be timed without the packets before it. */
static inline bool tml_ctf_packet_stands_alone(const struct tml_ctf_packet *packet)
{
	return !packet->channel->class->clock ||
	       (tml_ctf_role_seen(&packet->roles, TML_CTF_ROLE_CLOCK) &&
		packet->roles.bits[TML_CTF_ROLE_CLOCK] == 64);
}

/** No record of the packet has so many cycles. A spoilt timestamp mostly shows by passing them. */
static inline uint64_t tml_ctf_packet_cycle_limit(const struct tml_ctf_packet *packet)
{
	const struct tml_ctf_roles *roles = &packet->roles;
	uint64_t end = roles->values[TML_CTF_ROLE_END_CLOCK], limit;
	// Old LTTng wrote events a little after the end, and after a crash there is none.
	if (roles->bits[TML_CTF_ROLE_END_CLOCK] != 64 || end <= roles->values[TML_CTF_ROLE_CLOCK] ||
	    __builtin_add_overflow(end, packet->channel->class->clock->frequency / 10 + 1, &limit))
		return UINT64_MAX;
	return limit;
}

/** Reads the heads of one trace's packets. */
struct tml_ctf_head_reader {
	const struct tml_ctf_trace *trace;
	/** After a read, it is set for the packet's first record, but for where the data is. */
	struct tml_ctf_decoder decoder;
	/** After a read, it holds the head. Its owner may point it at bytes that it has anyway. */
	struct tml_ctf_window window;
	size_t read_ahead; /**< How much to read when the window lacks a head. */
	struct tml_buf storage;
};

struct tml_error *tml_ctf_head_reader_init(struct tml_ctf_head_reader *reader,
					   const struct tml_ctf_trace *trace);
void tml_ctf_head_reader_deinit(struct tml_ctf_head_reader *reader);

/** Reads and checks the head at @p offset. TML_ERROR_DAMAGED comes with no remedy. */
struct tml_error *tml_ctf_head_read(struct tml_ctf_head_reader *reader, const struct tml_file *file,
				    uint64_t offset, struct tml_ctf_packet *ret);

/** The same where damage is someone else's to report: it only sets `ret->channel` to NULL. */
struct tml_error *tml_ctf_head_probe(struct tml_ctf_head_reader *reader,
				     const struct tml_file *file, uint64_t offset,
				     struct tml_ctf_packet *ret);

/**
 * Searches [@p offset, @p end) for a magic number that starts a sound head.
 * @param[out] ret Its offset, or @p end.
 */
struct tml_error *tml_ctf_head_search(struct tml_ctf_head_reader *reader,
				      const struct tml_file *file, uint64_t offset, uint64_t end,
				      uint64_t *ret);
