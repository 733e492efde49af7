/** Running LTTng sessions, by way of a relay daemon. Only `events` can read one. */
#pragma once

#include "model/source.h"
#include "model/table.h"

/** Whether @p path is meant as a URL of a relay or of a session, though it may be malformed. */
bool tml_path_is_live(const char *path);

/**
 * Connects to the relay of @p url, which outlives the source. Sets @p ret to NULL, and does not
 * connect, if the URL names no session.
 */
struct tml_error *tml_live_open(const char *url, const struct tml_options *options,
				struct tml_source **ret);

/** The subject of a request for tml_live_sessions_table. */
struct tml_live_listing {
	const char *url;
	const struct tml_monitor *monitor;
};

extern const struct tml_table tml_live_sessions_table;
