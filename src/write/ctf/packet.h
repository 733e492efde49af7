/** A stream's file. Unless it is a draft, it is valid CTF at every moment, even after a kill. */
#pragma once

#include "write/ctf/encode.h"

/** Set the first group, zero the rest, and call tml_ctf_packets_begin(). */
struct tml_ctf_packets {
	int fd;
	const char *path;
	const struct tml_ctf_spec *spec;
	uint32_t channel;
	uint64_t instance;
	int32_t cpu;
	uint64_t begin_ns;

	/** The packet scope, which only a draft has. Begin again after changing it. */
	struct tml_ctf_bits scope;
	struct tml_ctf_bits open; /**< The packet that is being filled. Append events to it. */
	uint64_t discarded;	  /**< Events, by the end of that packet. */
	uint64_t sequence, file_size;
	size_t head_size;
	struct tml_buf blanks;
};

/** Makes `open` a packet with no events. */
void tml_ctf_packets_begin(struct tml_ctf_packets *self);

/** The bytes of events in the open packet. */
static inline size_t tml_ctf_packets_pending(const struct tml_ctf_packets *self)
{
	return self->open.bytes.failed ? 0 : self->open.bytes.size - self->head_size;
}

/** Writes the open packet, and begins the next at @p end_ns. A failure leaves the file as it was.
 */
struct tml_error *tml_ctf_packets_write(struct tml_ctf_packets *self, uint64_t end_ns);

/** Also closes the file. */
void tml_ctf_packets_deinit(struct tml_ctf_packets *self);
