// The input is a URL, a newline, and then all that a relay says. No address is ever looked up.
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "query/events/stream.h"
#include "read/ctf/live/reader.h"

enum {
	MAX_SIZE = 64 << 10, // what a socket holds
	PATIENCE_MS = 10 * 1000,
};

static void *ignore_requests(void *fd)
{
	char bytes[4096];
	while (read(*(int *)fd, bytes, sizeof(bytes)) > 0)
		continue;
	return NULL;
}

static struct tml_error *follow(int fd, const struct tml_live_url *url, bool salvage)
{
	const struct tml_options options = { .salvage = salvage };
	TML_AUTO(tml_relay_close)
	struct tml_relay relay = { .socket = { fd, url->text, PATIENCE_MS, &options.monitor } };
	TML_TRY(tml_relay_greet(&relay));
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(tml_live_source_open(&relay, url, &options, &source));
	const struct tml_request request = { .range = TML_ALL_TIME };
	const struct tml_event_wants wants = { .fields = true, .tid = true };
	TML_AUTO(tml_event_stream_drop) struct tml_event_stream *stream = NULL;
	TML_TRY(tml_event_stream_open(source, &request, wants, &stream));
	const struct tml_seen_event *seen;
	for (size_t count = 1; count;)
		TML_TRY(tml_event_stream_next(stream, &seen, &count));
	return NULL;
}

static void converse(const struct tml_live_url *url, const uint8_t *replies, size_t size,
		     bool salvage)
{
	int ends[2];
	pthread_t listener;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) ||
	    write(ends[1], replies, size) != (ssize_t)size || shutdown(ends[1], SHUT_WR) ||
	    pthread_create(&listener, NULL, ignore_requests, &ends[1]))
		abort();
	tml_error_destroy(follow(ends[0], url, salvage));
	pthread_join(listener, NULL);
	close(ends[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *newline = size && size <= MAX_SIZE ? memchr(data, '\n', size) : NULL;
	if (!newline)
		return 0;
	size_t url_size = (size_t)(newline - data);
	TML_AUTO_FREE char *text = strndup((const char *)data, url_size);
	if (!text)
		abort();
	struct tml_live_url url;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_live_url_parse(text, &url);
	if (err)
		return 0;
	converse(&url, newline + 1, size - url_size - 1, false);
	converse(&url, newline + 1, size - url_size - 1, true);
	return 0;
}
