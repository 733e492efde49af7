// Numbers are big-endian, with no padding. A reply has no header, so its request says what it is.
#include "read/ctf/live/relay.h"

#include <inttypes.h>

#include "base/bytes.h"
#include "base/file.h"
#include "read/ctf/metadata/schema.h"

enum {
	MAJOR = 2,
	OLDEST_MINOR = 4,
	SIZED_NAMES_MINOR = 15, // CTF 2 came with it
	HOST_SIZE = 64,
	NAME_SIZE = 255,
	PATIENCE_MS = 30 * 1000,
	MAX_SESSIONS = 1 << 16,
	MAX_NUMBERS = 9, // in a request or a reply
};

enum command {
	CONNECT = 1,
	LIST_SESSIONS,
	ATTACH_SESSION,
	GET_NEXT_INDEX,
	GET_PACKET,
	GET_METADATA,
	GET_NEW_STREAMS,
	CREATE_SESSION,
};

// clang-format off
enum { OK = 1 };
enum { ATTACH_ALREADY = 2, ATTACH_UNKNOWN, ATTACH_NOT_LIVE };
enum { INDEX_RETRY = 2, INDEX_HUP, INDEX_ERROR, INDEX_INACTIVE, INDEX_EOF };
enum { PACKET_RETRY = 2, PACKET_ERROR };
enum { METADATA_NONE = 2, METADATA_ERROR };
enum { STREAMS_NONE = 2, STREAMS_ERROR, STREAMS_HUP };
enum { FLAG_NEW_METADATA = 1, FLAG_NEW_STREAM = 2 };
enum { SEEK_BEGINNING = 1, SEEK_LAST };
enum { CLIENT_COMMAND = 1 };
// clang-format on

/** A layout has a digit for each number of a message: its size in bytes. */
static size_t size_of(const char *layout)
{
	size_t size = 0;
	for (; *layout; layout++)
		size += (size_t)(*layout - '0');
	return size;
}

static uint8_t *put_numbers(uint8_t *out, const char *layout, const uint64_t *numbers)
{
	for (; *layout; layout++, numbers++) {
		for (int byte = *layout - '0'; byte--;)
			*out++ = (uint8_t)(*numbers >> 8 * byte);
	}
	return out;
}

static struct tml_error *ask(struct tml_relay *relay, enum command command, const char *layout,
			     const uint64_t *numbers)
{
	uint8_t bytes[8 * MAX_NUMBERS];
	uint8_t *end = put_numbers(bytes, "844", (uint64_t[]){ size_of(layout), command, 0 });
	end = put_numbers(end, layout, numbers);
	return tml_live_send(&relay->socket, bytes, (size_t)(end - bytes));
}

static struct tml_error *take_numbers(struct tml_relay *relay, const char *layout, uint64_t *ret)
{
	uint8_t bytes[8 * MAX_NUMBERS];
	TML_TRY(tml_live_receive(&relay->socket, bytes, size_of(layout)));
	for (const uint8_t *at = bytes; *layout; at += *layout++ - '0')
		*ret++ = *layout == '8' ? tml_be64(at) : tml_be32(at);
	return NULL;
}

/** @p ret has room for a NUL after @p size bytes. */
static struct tml_error *take_text(struct tml_relay *relay, size_t size, char *ret)
{
	ret[size] = '\0';
	return tml_live_receive(&relay->socket, ret, size);
}

static struct tml_error *refused(const struct tml_relay *relay, const char *what, uint64_t status)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: the relay failed to %s, with status %" PRIu64
			     "; see the log of lttng-relayd",
			     relay->socket.name, what, status);
}

static struct tml_error *absurd(const struct tml_relay *relay, const char *what, uint64_t value)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: the relay gives %" PRIu64 " as %s, which is beyond the limits; "
			     "see the log of lttng-relayd",
			     relay->socket.name, value, what);
}

static struct tml_error *agree(struct tml_relay *relay)
{
	uint64_t reply[4];
	TML_TRY(ask(relay, CONNECT, "8444",
		    (uint64_t[]){ UINT64_MAX, MAJOR, SIZED_NAMES_MINOR, CLIENT_COMMAND }));
	TML_TRY(take_numbers(relay, "8444", reply));
	uint64_t major = reply[1], minor = reply[2];
	if (major != MAJOR || minor < OLDEST_MINOR)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: the answer is of protocol %" PRIu64 ".%" PRIu64
				     ", not of 2.4 or a later 2.x",
				     relay->socket.name, major, minor);
	relay->minor = (uint32_t)TML_MIN(minor, SIZED_NAMES_MINOR);
	return NULL;
}

struct tml_error *tml_relay_greet(struct tml_relay *relay)
{
	struct tml_error *err = agree(relay);
	if (err)
		return tml_error_suffix(err,
					"; check that this is the --live-port of lttng-relayd");
	uint64_t status;
	TML_TRY(ask(relay, CREATE_SESSION, "", NULL));
	TML_TRY(take_numbers(relay, "4", &status));
	return status == OK ? NULL : refused(relay, "accept a viewer", status);
}

struct tml_error *tml_relay_open(const struct tml_live_url *url, const struct tml_monitor *monitor,
				 struct tml_relay *ret)
{
	*ret = (struct tml_relay){ .socket = { -1, url->text, PATIENCE_MS, monitor } };
	TML_TRY(tml_live_connect(&ret->socket, url));
	return tml_relay_greet(ret);
}

void tml_relay_close(struct tml_relay *relay)
{
	tml_close(&relay->socket.fd); // which detaches from every session
}

static struct tml_error *take_session(struct tml_relay *relay, struct tml_relay_session *ret)
{
	uint64_t head[4], sizes[3] = { HOST_SIZE, NAME_SIZE }; // and the version of CTF
	TML_TRY(take_numbers(relay, "8444", head));
	if (relay->minor >= SIZED_NAMES_MINOR)
		TML_TRY(take_numbers(relay, "444", sizes));
	if (TML_MAX(sizes[0], sizes[1]) >= TML_LIVE_NAME_SIZE)
		return absurd(relay, "the size of a name", TML_MAX(sizes[0], sizes[1]));
	*ret = (struct tml_relay_session){ head[0], (uint32_t)head[1], (uint32_t)head[2],
					   .stream_count = (uint32_t)head[3] };
	TML_TRY(take_text(relay, sizes[0], ret->host));
	return take_text(relay, sizes[1], ret->name);
}

static int compare_sessions(const void *left, const void *right)
{
	const struct tml_relay_session *a = left, *b = right;
	int order = strcmp(a->host, b->host);
	order = order ? order : strcmp(a->name, b->name);
	return order ? order : TML_COMPARE(a->id, b->id);
}

struct tml_error *tml_relay_list(struct tml_relay *relay, struct tml_relay_sessions *ret)
{
	uint64_t count;
	TML_TRY(ask(relay, LIST_SESSIONS, "", NULL));
	TML_TRY(take_numbers(relay, "4", &count));
	if (count > MAX_SESSIONS)
		return absurd(relay, "its number of sessions", count);
	while (count--) {
		struct tml_relay_session session;
		TML_TRY(take_session(relay, &session));
		if (!tml_vec_push(&ret->list, session))
			return tml_error_nomem();
	}
	tml_vec_sort(&ret->list, compare_sessions);
	return NULL;
}

struct tml_error *tml_relay_attach(struct tml_relay *relay, uint64_t session_id, bool from_start,
				   struct tml_relay_news *ret)
{
	uint64_t reply[2];
	TML_TRY(ask(relay, ATTACH_SESSION, "884",
		    (uint64_t[]){ session_id, 0, from_start ? SEEK_BEGINNING : SEEK_LAST }));
	TML_TRY(take_numbers(relay, "44", reply));
	uint64_t status = reply[0];
	if (status == ATTACH_ALREADY)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: another viewer follows this session, and the relay "
				     "allows only one; stop that first",
				     relay->socket.name);
	// It has ended since it was listed. Older relays call that "not live".
	bool is_closed = status == ATTACH_UNKNOWN || status == ATTACH_NOT_LIVE;
	*ret = (struct tml_relay_news){ status == OK ? (uint32_t)reply[1] : 0, is_closed };
	return status == OK || is_closed ? NULL : refused(relay, "attach to the session", status);
}

struct tml_error *tml_relay_ask_news(struct tml_relay *relay, uint64_t session_id,
				     struct tml_relay_news *ret)
{
	uint64_t reply[2];
	TML_TRY(ask(relay, GET_NEW_STREAMS, "8", &session_id));
	TML_TRY(take_numbers(relay, "44", reply));
	uint64_t status = reply[0];
	*ret = (struct tml_relay_news){ status == OK ? (uint32_t)reply[1] : 0,
					status == STREAMS_HUP };
	bool is_good = status == OK || status == STREAMS_NONE || status == STREAMS_HUP;
	return is_good ? NULL : refused(relay, "list new streams", status);
}

struct tml_error *tml_relay_take_stream(struct tml_relay *relay, struct tml_relay_stream *ret)
{
	uint64_t head[3];
	TML_TRY(take_numbers(relay, "884", head));
	ret->id = head[0];
	ret->trace_id = head[1];
	ret->is_metadata = head[2];
	TML_TRY(take_text(relay, sizeof(ret->folder) - 1, ret->folder));
	return take_text(relay, NAME_SIZE, ret->name);
}

struct tml_error *tml_relay_get_metadata(struct tml_relay *relay, uint64_t stream_id,
					 struct tml_buf *metadata, bool *ret_is_closed)
{
	for (;;) {
		uint64_t reply[2];
		TML_TRY(ask(relay, GET_METADATA, "8", &stream_id));
		TML_TRY(take_numbers(relay, "84", reply));
		uint64_t size = reply[0], status = reply[1];
		*ret_is_closed = status == METADATA_ERROR; // there is no other status for that
		if (!size && status >= OK && status <= METADATA_ERROR)
			return NULL;
		if (status != OK)
			return refused(relay, "send metadata", status);
		if (size > TML_CTF_MAX_METADATA_SIZE - metadata->size)
			return absurd(relay, "the size of metadata", size);
		char *room = tml_buf_reserve(metadata, (size_t)size);
		if (!room)
			return tml_error_nomem();
		TML_TRY(tml_live_receive(&relay->socket, room, (size_t)size));
		tml_buf_commit(metadata, room + size);
	}
}

struct tml_error *tml_relay_next_index(struct tml_relay *relay, uint64_t stream_id,
				       struct tml_relay_index *ret)
{
	// clang-format off
	enum { OFFSET, BITS, CONTENT_BITS, BEGIN, END, DISCARDED, STREAM_CLASS, STATUS, FLAGS };
	// clang-format on
	uint64_t reply[MAX_NUMBERS];
	TML_TRY(ask(relay, GET_NEXT_INDEX, "8", &stream_id));
	TML_TRY(take_numbers(relay, "888888844", reply));
	*ret = (struct tml_relay_index){
		.offset = reply[OFFSET],
		.end = reply[OFFSET] + reply[BITS] / 8,
		.end_cycles = reply[END],
		.stream_class_id = reply[STREAM_CLASS],
		.has_new_metadata = reply[FLAGS] & FLAG_NEW_METADATA,
		.has_new_streams = reply[FLAGS] & FLAG_NEW_STREAM,
	};
	switch (reply[STATUS]) {
	case OK:
		ret->state = TML_RELAY_PACKET;
		if (!reply[BITS] || reply[BITS] % 8)
			return absurd(relay, "a packet's size in bits", reply[BITS]);
		if (reply[OFFSET] > INT64_MAX / 8)
			return absurd(relay, "a packet's offset", reply[OFFSET]);
		return NULL;
	case INDEX_RETRY:
		ret->state = TML_RELAY_UNSURE;
		return NULL;
	case INDEX_INACTIVE:
		ret->state = TML_RELAY_QUIET;
		return NULL;
	case INDEX_HUP:
	case INDEX_EOF:
		ret->state = TML_RELAY_ENDED;
		return NULL;
	default:
		return refused(relay, "find a stream's next packet", reply[STATUS]);
	}
}

struct tml_error *tml_relay_read(struct tml_relay *relay, uint64_t stream_id, uint64_t offset,
				 void *data, uint32_t size, uint32_t *ret_size)
{
	uint64_t reply[3];
	TML_TRY(ask(relay, GET_PACKET, "884", (uint64_t[]){ stream_id, offset, size }));
	TML_TRY(take_numbers(relay, "444", reply));
	uint64_t status = reply[0], length = reply[1], flags = reply[2];
	*ret_size = 0;
	if (status == PACKET_RETRY || (status == PACKET_ERROR && flags & FLAG_NEW_METADATA))
		return NULL;
	if (status != OK)
		return refused(relay, "send a packet", status);
	if (length > size)
		return absurd(relay, "the size of a piece of a packet", length);
	*ret_size = (uint32_t)length;
	return tml_live_receive(&relay->socket, data, *ret_size);
}
