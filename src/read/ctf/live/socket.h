/** A connection on which no call waits for ever, and any can be cancelled. */
#pragma once

#include "base/monitor.h"
#include "read/ctf/live/url.h"

enum {
	TML_LIVE_NAP_MS = 20
};

/** No error of it is TML_ERROR_DAMAGED, so none is taken for something to salvage. */
struct tml_live_socket {
	int fd;		  /**< Its owner closes it. */
	const char *name; /**< For messages. */
	int patience_ms;  /**< How long the peer may be silent when it owes something. */
	const struct tml_monitor *monitor;
};

/** Sets `fd`, which is negative. */
struct tml_error *tml_live_connect(struct tml_live_socket *socket, const struct tml_live_url *url);

struct tml_error *tml_live_send(const struct tml_live_socket *socket, const void *data,
				size_t size);

/** Receives exactly @p size bytes. */
struct tml_error *tml_live_receive(const struct tml_live_socket *socket, void *data, size_t size);

/** Sleeps for TML_LIVE_NAP_MS, or until the connection ends. */
struct tml_error *tml_live_nap(const struct tml_live_socket *socket);
