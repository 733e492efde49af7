#include "view/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>

#include "assets/assets.h"
#include "base/file.h"
#include "view/guard.h"
#include "view/routes.h"

#define JSON_TYPE "application/json"

enum {
	MAX_CONNECTIONS = 64,
	MAX_URL_SIZE = 64 << 10,
	/** Holds a request's head, and then the reply's. */
	CONNECTION_MEMORY = 4 * MAX_URL_SIZE,
	IDLE_TIMEOUT_S = 30,
	PATROL_PERIOD_MS = 50,
};

static const char *const fixed_headers[][2] = {
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	  "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	  "require-trusted-types-for 'script'" },
	{ "Cross-Origin-Opener-Policy", "same-origin" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Referrer-Policy", "no-referrer" },
	{ "Allow", "GET, HEAD" },
};

struct tml_server {
	struct MHD_Daemon *daemon;
	struct tml_desks *desks;
	struct tml_baseline baseline;
	int64_t origin_ns;
	struct tml_url_token token;
	char url[sizeof("http://127.0.0.1:65535//") + TML_URL_TOKEN_SIZE];
};

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status,
			     const char *media_type, struct tml_text body)
{
	struct MHD_Response *response = MHD_create_response_from_buffer(
		body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
	if (!response)
		return MHD_NO;
	bool is_whole = MHD_add_response_header(response, "Content-Type", media_type);
	// A file never changes under one token, and a browser asks for the icon at each new
	// fragment.
	bool is_file = strcmp(media_type, JSON_TYPE) != 0;
	is_whole &= MHD_add_response_header(response, "Cache-Control",
					    is_file ? "private, max-age=86400" : "no-store");
	for (size_t i = 0; i < TML_COUNT(fixed_headers); i++)
		is_whole &=
			MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
	enum MHD_Result result =
		is_whole ? MHD_queue_response(connection, status, response) : MHD_NO;
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result reply_json(struct MHD_Connection *connection, unsigned status,
				  const struct tml_buf *json)
{
	if (json->failed)
		return MHD_NO;
	return reply(connection, status, JSON_TYPE, tml_buf_text(json));
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status,
			      const char *message)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
	tml_json_open_object(&json, NULL);
	tml_json_put_string(&json, "error", message);
	tml_json_close_object(&json);
	return reply_json(connection, status, &json);
}

static unsigned status_of(const struct tml_error *err)
{
	switch (tml_error_code(err)) {
	case TML_ERROR_USAGE:
		return MHD_HTTP_BAD_REQUEST;
	case TML_ERROR_NOMEM:
	case TML_ERROR_OS:
		return MHD_HTTP_INTERNAL_SERVER_ERROR;
	case TML_ERROR_CANCELLED:
		return MHD_HTTP_SERVICE_UNAVAILABLE;
	default:
		return MHD_HTTP_UNPROCESSABLE_CONTENT;
	}
}

struct exchange {
	struct tml_params params;
	struct tml_error *bad_param;
	struct tml_visit visit;
	struct tml_buf json;
};

static void exchange_deinit(struct exchange *exchange)
{
	tml_params_deinit(&exchange->params);
	tml_intern_deinit(&exchange->visit.warnings);
	tml_buf_deinit(&exchange->json);
}

static enum MHD_Result add_param(void *context, enum MHD_ValueKind kind, const char *name,
				 size_t name_size, const char *value, size_t value_size)
{
	(void)kind;
	struct exchange *exchange = context;
	exchange->bad_param =
		tml_params_add(&exchange->params, (struct tml_text){ name, name_size },
			       (struct tml_text){ value, value_size });
	return exchange->bad_param ? MHD_NO : MHD_YES;
}

/** Writes `{result, warnings}`. */
static struct tml_error *answer(struct tml_server *server, const struct tml_route *route,
				struct exchange *exchange)
{
	struct tml_visit *visit = &exchange->visit;
	struct tml_buf *json = &exchange->json;
	TML_TRY(tml_desks_enter(server->desks, visit));
	tml_json_open_object(json, NULL);
	tml_json_put_key(json, "result");
	TML_TRY(route->answer(&(struct tml_call){ &exchange->params, json, server->origin_ns,
						  server->desks, visit->desk, visit->source,
						  &server->baseline }));
	tml_json_open_array(json, "warnings");
	tml_vec_each(warning, &visit->warnings.texts)
		tml_json_put_text(json, NULL, *warning);
	tml_json_close_array(json);
	tml_json_close_object(json);
	return visit->lacks_warning ? tml_error_nomem() : tml_buf_check(json);
}

static enum MHD_Result serve_route(struct tml_server *server, struct MHD_Connection *connection,
				   const struct tml_route *route)
{
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	TML_AUTO(exchange_deinit)
	struct exchange exchange = { .visit = { route->lane, .client_fd = fd } };
	MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_param, &exchange);
	TML_AUTO(tml_error_drop) struct tml_error *err = exchange.bad_param;
	if (!err) {
		err = answer(server, route, &exchange);
		tml_desks_leave(server->desks, &exchange.visit);
	}
	if (err)
		return refuse(connection, status_of(err), tml_error_message(err));
	return reply_json(connection, MHD_HTTP_OK, &exchange.json);
}

static enum MHD_Result serve(struct tml_server *server, struct MHD_Connection *connection,
			     const char *path)
{
	const char *name = tml_after_prefix(path, "api/");
	const struct tml_route *route = name ? tml_route_find(name) : NULL;
	if (route)
		return serve_route(server, connection, route);
	const struct tml_asset *asset = tml_asset_find(*path ? path : "index.html");
	if (asset)
		return reply(connection, MHD_HTTP_OK, asset->media_type, asset->content);
	return refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_body(struct MHD_Connection *connection)
{
	const char *length = header(connection, "Content-Length");
	return header(connection, "Transfer-Encoding") || (length && strcmp(length, "0") != 0);
}

/** What is known of a request, as the addresses of these. */
static const char is_new, is_too_long, is_admitted;

/** Only here is the URL seen whole. The result is the request's first `state`. */
static void *on_url(void *context, const char *url, struct MHD_Connection *connection)
{
	(void)context, (void)connection;
	return (void *)(url && strlen(url) > MAX_URL_SIZE ? &is_too_long : &is_new);
}

/** It is called after the head, and again at the end. To reply at the first call ends the link. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version, const char *body,
				  size_t *body_size, // NOLINT(readability-non-const-parameter)
				  void **state)
{
	(void)version, (void)body, (void)body_size;
	struct tml_server *server = context;
	const char *path = tml_url_token_strip(&server->token, url);
	if (!tml_is_own_site(header(connection, "Host"), header(connection, "Origin")))
		return refuse(connection, MHD_HTTP_FORBIDDEN,
			      "other sites are not served; use the URL that tracemill printed");
	if (!path || !*path)
		return refuse(connection, MHD_HTTP_FORBIDDEN,
			      "this is not the running viewer's URL; use the one that "
			      "'tracemill view' printed, with its last slash");
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "use GET");
	if (has_body(connection))
		return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "a request takes no body");
	if (*state == &is_too_long)
		return refuse(connection, MHD_HTTP_URI_TOO_LONG,
			      "the request is longer than 64 KiB; shorten the query");
	if (*state == &is_admitted)
		return serve(server, connection, path + 1);
	*state = (void *)&is_admitted;
	return MHD_YES;
}

/** @param[in,out] port 0 becomes the one that the system chose. */
static struct tml_error *listen_on_loopback(uint16_t *port, int *ret_fd)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(*port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int fd = *ret_fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) != 0 ||
	    bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
	    getsockname(fd, (struct sockaddr *)&address, &size) != 0)
		return tml_error_suffix(tml_error_os(errno, "cannot listen on port %u", *port),
					"; choose another with --port, or 0 for any");
	*port = ntohs(address.sin_port);
	return NULL;
}

static struct tml_error *start(struct tml_server *server, uint16_t port)
{
	TML_AUTO(tml_close) int fd = -1;
	TML_TRY(listen_on_loopback(&port, &fd));
	snprintf(server->url, sizeof(server->url), "http://127.0.0.1:%u/%s/", port,
		 server->token.text);
	// clang-format off
	server->daemon = MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
		0, NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_URI_LOG_CALLBACK, on_url, NULL,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S,
		MHD_OPTION_END);
	// clang-format on
	if (!server->daemon)
		return tml_error_os(errno, "cannot start the server");
	fd = -1; // now the daemon's
	return NULL;
}

struct tml_error *tml_server_open(struct tml_source *source, struct tml_source *baseline,
				  const struct tml_intern *warnings, uint16_t port,
				  struct tml_server **ret)
{
	struct tml_bounds bounds;
	TML_TRY(tml_source_bounds(source, &bounds));
	TML_AUTO(tml_server_drop) struct tml_server *server = calloc(1, sizeof(*server));
	if (!server)
		return tml_error_nomem();
	server->baseline = (struct tml_baseline){ baseline, PTHREAD_MUTEX_INITIALIZER };
	server->origin_ns = bounds.first_ns == TML_NO_TIME ? 0 : bounds.first_ns;
	TML_TRY(tml_url_token_init(&server->token));
	TML_TRY(tml_desks_create(source, warnings, &server->desks));
	TML_TRY(start(server, port));
	*ret = TML_TAKE(server);
	return NULL;
}

const char *tml_server_url(const struct tml_server *server)
{
	return server->url;
}

void tml_server_run(struct tml_server *server, const atomic_bool *stop)
{
	while (!atomic_load(stop)) {
		poll(NULL, 0, PATROL_PERIOD_MS);
		tml_desks_patrol(server->desks);
	}
}

void tml_server_close(struct tml_server *server)
{
	if (!server)
		return;
	if (server->daemon) {
		tml_desks_shut(server->desks);
		MHD_stop_daemon(server->daemon);
	}
	tml_desks_destroy(server->desks);
	free(server);
}
