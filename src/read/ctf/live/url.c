#include "read/ctf/live/url.h"

#include <ctype.h>
#include <strings.h>
#include <sys/socket.h>

#include "base/text.h"

enum {
	DEFAULT_PORT = 5344
};

static const struct scheme {
	const char *prefix;
	int family;
} schemes[] = { { "net://", AF_UNSPEC }, { "net4://", AF_INET }, { "net6://", AF_INET6 } };

static const struct scheme *scheme_of(const char *text)
{
	for (size_t i = 0; i < TML_COUNT(schemes); i++) {
		if (strncasecmp(text, schemes[i].prefix, strlen(schemes[i].prefix)) == 0)
			return &schemes[i];
	}
	return NULL;
}

bool tml_is_live_url(const char *path)
{
	return scheme_of(path);
}

/** Advances @p pos past @p word, if that comes next. */
static bool skip(const char **pos, const char *word)
{
	const char *rest = tml_after_prefix(*pos, word);
	if (rest)
		*pos = rest;
	return rest;
}

/** Copies what comes before any of @p stops to the zeroed @p name. False unless it can be one. */
static bool take_name(const char **pos, const char *stops, char name[TML_LIVE_NAME_SIZE])
{
	size_t size = strcspn(*pos, stops);
	if (!size || size >= TML_LIVE_NAME_SIZE)
		return false;
	memcpy(name, *pos, size);
	*pos += size;
	return true;
}

static bool take_port(const char **pos, uint16_t *ret)
{
	unsigned port = 0;
	for (; isdigit((unsigned char)**pos) && port <= UINT16_MAX; (*pos)++)
		port = 10 * port + (unsigned)(**pos - '0');
	*ret = (uint16_t)port;
	return port && port <= UINT16_MAX && (!**pos || **pos == '/');
}

static struct tml_error *malformed(const char *text, const char *cause)
{
	return tml_error_new(TML_ERROR_USAGE,
			     "%s: %s; write net://RELAY[:PORT]/host/HOST/SESSION, or only "
			     "net://RELAY[:PORT] to list the sessions",
			     text, cause);
}

struct tml_error *tml_live_url_parse(const char *text, struct tml_live_url *ret)
{
	const struct scheme *scheme = scheme_of(text);
	if (!scheme)
		return malformed(text, "it is no URL of a relay");
	*ret = (struct tml_live_url){ text, .family = scheme->family, .port = DEFAULT_PORT };
	const char *pos = text + strlen(scheme->prefix);
	if (skip(&pos, "[") ? !take_name(&pos, "]", ret->relay) || !skip(&pos, "]")
			    : !take_name(&pos, ":/", ret->relay))
		return malformed(text, "it names no relay; an IPv6 address goes in brackets");
	if (skip(&pos, ":") && !take_port(&pos, &ret->port))
		return malformed(text, "the relay's live port must be one number, up to 65535");
	ret->relay_size = (int)(pos - text);
	if (skip(&pos, "/host/") && !(take_name(&pos, "/", ret->host) && skip(&pos, "/") &&
				      take_name(&pos, "/", ret->session)))
		return malformed(text, "it lacks the name of a host or of a session");
	skip(&pos, "/");
	return *pos ? malformed(text, "its path is not that of a session") : NULL;
}
