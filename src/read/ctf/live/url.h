/** The address of a relay daemon or of a session on it: net://RELAY[:PORT][/host/HOST/SESSION] */
#pragma once

#include "base/error.h"

enum {
	TML_LIVE_NAME_SIZE = 256 /**< Holds the name of any host or session, and a NUL. */
};

struct tml_live_url {
	const char *text; /**< As it was typed. */
	int relay_size;	  /**< Of the part of `text` that names the relay. */
	int family;	  /**< AF_UNSPEC, AF_INET or AF_INET6. */
	char relay[TML_LIVE_NAME_SIZE];
	uint16_t port;
	/** The traced host and its session. Both are empty if it names only the relay. */
	char host[TML_LIVE_NAME_SIZE], session[TML_LIVE_NAME_SIZE];
};

/** Whether @p path starts as such a URL does. */
bool tml_is_live_url(const char *path);

/** @p text outlives the result. Any fault is TML_ERROR_USAGE. */
struct tml_error *tml_live_url_parse(const char *text, struct tml_live_url *ret);
