/** Who may be served: only a page that came from this server, through its secret URL. */
#pragma once

#include "base/error.h"

enum {
	TML_URL_TOKEN_SIZE = 32
};

struct tml_url_token {
	char text[TML_URL_TOKEN_SIZE + 1]; /**< 128 random bits, in hexadecimal. */
};

struct tml_error *tml_url_token_init(struct tml_url_token *token);

/**
 * Returns what follows "/TOKEN" in @p path, which is empty or starts with a slash; or NULL. Its
 * time does not depend on how much of the token is right.
 */
const char *tml_url_token_strip(const struct tml_url_token *token, const char *path);

/**
 * Whether the headers Host and Origin, which may be NULL, are those of our own page. A site whose
 * name was made to resolve to this machine still sends that name. Any port will do, since a tunnel
 * may change it.
 */
bool tml_is_own_site(const char *host, const char *origin);
