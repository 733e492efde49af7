/** A session on a relay, as far as it is known: its traces and streams, which come and go. */
#pragma once

#include "read/ctf/live/relay.h"
#include "read/ctf/walker.h"

struct tml_live_trace {
	uint64_t id;
	struct tml_ctf_trace trace; /**< It has no schema until its metadata declares a stream. */
	size_t stream_count;	    /**< Of the session's data streams. */
	bool had_streams;
	bool is_skipped; /**< Its metadata is damaged. */

	struct tml_file file; /**< Of its metadata: only a path. */
	uint64_t metadata_id;
	bool has_metadata_stream;
	struct tml_buf metadata;
	size_t parsed_size;
};

struct tml_live_stream {
	uint64_t id;
	struct tml_live_session *session;
	struct tml_live_trace *trace;
	struct tml_file file; /**< Only its latest packet can be read, with which it ends. */
	bool has_ended;

	// How far it has been delivered. A new edition walks the packet again from its start.
	struct tml_ctf_bookmark bookmark; /**< Before that packet. */
	uint64_t offset;	/**< Of that packet, or `file.size` once it is done with. */
	size_t delivered_count; /**< Of its events and marks. */
};

/** The part of a session that is of one domain. */
struct tml_live_domain {
	uint64_t id;
	bool is_closed;
};

/** Set the first three members, and zero the rest. */
struct tml_live_session {
	struct tml_relay relay;
	struct tml_live_url url;
	bool salvage;

	TML_VEC(struct tml_live_domain) domains;
	TML_VEC(struct tml_live_trace *) traces;
	TML_VEC(struct tml_live_stream *) streams;
	size_t channel_count; /**< A channel keeps its number for as long as its trace lasts. */
	/** Streams or metadata have come since the last tml_live_session_settle(). */
	bool has_changed;
	bool has_warned_of_buffers;
};

void tml_live_session_deinit(struct tml_live_session *session);

/** Attaches, or says why it cannot. See tml_relay_attach(). */
struct tml_error *tml_live_session_join(struct tml_live_session *session, bool from_start);

/** Asks for new domains and streams. It only appends, so a walk may be under way. */
struct tml_error *tml_live_session_poll(struct tml_live_session *session);

/** Whether the session will gain no stream. */
bool tml_live_session_is_closed(const struct tml_live_session *session);

/** Fetches the new metadata of @p trace, but leaves its schema alone. */
struct tml_error *tml_live_session_fetch(struct tml_live_session *session,
					 struct tml_live_trace *trace);

/** Frees the streams and traces that have ended, and brings the others' schemas up to date. */
struct tml_error *tml_live_session_settle(struct tml_live_session *session);

/**
 * Naps and fetches, as the relay owes something of @p trace. @p naps counts from 0.
 * @param[out] ret_is_overdue Set instead, once that has gone on for too long.
 */
struct tml_error *tml_live_session_await(struct tml_live_session *session,
					 struct tml_live_trace *trace, unsigned naps,
					 bool *ret_is_overdue);
