/** The viewer's HTTP server. It listens on loopback, and gives each connection a thread. */
#pragma once

#include "base/intern.h"
#include "model/source.h"

struct tml_server;

/**
 * Serves from now on. The sources and @p warnings are the server's to use until it is closed.
 * @param baseline A profile to compare with, or NULL.
 * @param warnings Those that opening @p source gave, for the page.
 * @param port 0 for any that is free.
 */
struct tml_error *tml_server_open(struct tml_source *source, struct tml_source *baseline,
				  const struct tml_intern *warnings, uint16_t port,
				  struct tml_server **ret);

/** Of the page. It holds the secret without which nothing is served. */
const char *tml_server_url(const struct tml_server *server);

/** Cancels the work of clients that leave, until @p stop is set. */
void tml_server_run(struct tml_server *server, const atomic_bool *stop);

/** Cancels all work, and waits for it. Accepts NULL. */
void tml_server_close(struct tml_server *server);

static inline void tml_server_drop(struct tml_server **server)
{
	tml_server_close(*server);
}
