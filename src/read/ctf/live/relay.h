/**
 * The live protocol of lttng-relayd: a function for each request. The relay only ever answers. See
 * doc/live-reading-protocol.txt and src/bin/lttng-relayd/lttng-viewer-abi.h in lttng-tools.
 */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "read/ctf/live/socket.h"

struct tml_relay {
	struct tml_live_socket socket;
	uint32_t minor; /**< Of the protocol that was agreed on. */
};

/** Agrees on a protocol, on a socket that is connected. */
struct tml_error *tml_relay_greet(struct tml_relay *relay);

/** Connects and greets. Both arguments outlive @p ret. Release it whatever the result. */
struct tml_error *tml_relay_open(const struct tml_live_url *url, const struct tml_monitor *monitor,
				 struct tml_relay *ret);
void tml_relay_close(struct tml_relay *relay);

/** What users call a session is one of these for each domain: kernel, 32-bit and 64-bit. */
struct tml_relay_session {
	uint64_t id;
	uint32_t timer_us; /**< 0: it is not live. */
	uint32_t viewer_count, stream_count;
	char host[TML_LIVE_NAME_SIZE], name[TML_LIVE_NAME_SIZE];
};

struct tml_relay_sessions {
	TML_VEC(struct tml_relay_session) list;
};

/** Fills the empty @p ret, by host and then by name. Release it whatever the result. */
struct tml_error *tml_relay_list(struct tml_relay *relay, struct tml_relay_sessions *ret);

/** What a session has gained. Call tml_relay_take_stream() so often, before any other request. */
struct tml_relay_news {
	uint32_t stream_count;
	bool is_closed; /**< It will gain no more. */
};

/** @param from_start Whether to get the packets that the relay has already. */
struct tml_error *tml_relay_attach(struct tml_relay *relay, uint64_t session_id, bool from_start,
				   struct tml_relay_news *ret);
struct tml_error *tml_relay_ask_news(struct tml_relay *relay, uint64_t session_id,
				     struct tml_relay_news *ret);

struct tml_relay_stream {
	uint64_t id, trace_id;
	bool is_metadata;
	char folder[4096 + 1], name[TML_LIVE_NAME_SIZE]; /**< Of its file on the relay. */
};

struct tml_error *tml_relay_take_stream(struct tml_relay *relay, struct tml_relay_stream *ret);

/** Appends all that is new. Sets @p ret_is_closed if the relay has let go of the stream. */
struct tml_error *tml_relay_get_metadata(struct tml_relay *relay, uint64_t stream_id,
					 struct tml_buf *metadata, bool *ret_is_closed);

enum tml_relay_state {
	TML_RELAY_PACKET,
	TML_RELAY_UNSURE, /**< Ask again. */
	TML_RELAY_QUIET,  /**< The stream has no more events before `end_cycles`. */
	TML_RELAY_ENDED,
};

/** What comes next in a stream. */
struct tml_relay_index {
	enum tml_relay_state state;
	uint64_t offset, end; /**< Of the packet, in bytes. */
	uint64_t end_cycles, stream_class_id;
	bool has_new_metadata, has_new_streams;
};

struct tml_error *tml_relay_next_index(struct tml_relay *relay, uint64_t stream_id,
				       struct tml_relay_index *ret);

/**
 * Reads from the stream's latest packet.
 * @param[out] ret_size Up to @p size. 0: fetch the metadata, and ask again.
 */
struct tml_error *tml_relay_read(struct tml_relay *relay, uint64_t stream_id, uint64_t offset,
				 void *data, uint32_t size, uint32_t *ret_size);
