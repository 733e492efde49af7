/** A stream's file, which is valid CTF at every moment, even if its writer is killed. */
#pragma once

#include "base/buf.h"
#include "write/ctf/spec.h"

/** Set the first group, zero the rest, and call tml_ctf_packets_begin(). */
struct tml_ctf_packets {
	int fd;
	const char *path;
	const uint8_t *uuid;
	uint32_t channel;
	uint64_t instance;
	int32_t cpu; /**< TML_NO_CPU if the channel has none. */
	uint64_t begin_ns;

	struct tml_buf open; /**< The packet that is being filled. Append events to it. */
	uint64_t discarded;  /**< Events, by the end of that packet. */
	uint64_t count, file_size;
	struct tml_buf blanks;
};

/** Makes `open` a packet with no events. */
void tml_ctf_packets_begin(struct tml_ctf_packets *self);

/** The bytes of events in the open packet. */
size_t tml_ctf_packets_pending(const struct tml_ctf_packets *self);

/** Writes the open packet, and begins the next at @p end_ns. A failure leaves the file as it was.
 */
struct tml_error *tml_ctf_packets_write(struct tml_ctf_packets *self, uint64_t end_ns);

/** Also closes the file. */
void tml_ctf_packets_deinit(struct tml_ctf_packets *self);
