#include "view/guard.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

struct tml_error *tml_url_token_init(struct tml_url_token *token)
{
	uint8_t bytes[TML_URL_TOKEN_SIZE / 2];
	if (getentropy(bytes, sizeof(bytes)) != 0)
		return tml_error_os(errno, "cannot draw a secret for the URL");
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
	return NULL;
}

const char *tml_url_token_strip(const struct tml_url_token *token, const char *path)
{
	if (*path++ != '/' || strcspn(path, "/") != TML_URL_TOKEN_SIZE)
		return NULL;
	volatile unsigned difference = 0; // volatile, so that the loop cannot end early
	for (size_t i = 0; i < TML_URL_TOKEN_SIZE; i++)
		difference |= (unsigned char)(path[i] ^ token->text[i]);
	return difference ? NULL : path + TML_URL_TOKEN_SIZE;
}

static bool is_port_or_nothing(const char *text)
{
	return !*text || (*text == ':' && text[1] && !text[1 + strspn(text + 1, "0123456789")]);
}

static bool is_loopback(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };
	for (size_t i = 0; i < TML_COUNT(names); i++) {
		size_t size = strlen(names[i]);
		if (strncasecmp(host, names[i], size) == 0)
			return is_port_or_nothing(host + size);
	}
	return false;
}

bool tml_is_own_site(const char *host, const char *origin)
{
	if (!host || !is_loopback(host))
		return false;
	const char *site = origin ? tml_after_prefix(origin, "http://") : host;
	return site && strcasecmp(site, host) == 0;
}
