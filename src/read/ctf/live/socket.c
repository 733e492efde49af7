#include "read/ctf/live/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>

#include "base/file.h"

/** Returns 0 once @p events are possible, or else ETIMEDOUT or ECANCELED. */
static int await(const struct tml_live_socket *self, short events, int limit_ms)
{
	for (int waited_ms = 0; waited_ms < limit_ms; waited_ms += TML_LIVE_NAP_MS) {
		if (self->monitor->cancel && *self->monitor->cancel)
			return ECANCELED;
		if (poll(&(struct pollfd){ self->fd, events, 0 }, 1, TML_LIVE_NAP_MS) > 0)
			return 0;
	}
	return ETIMEDOUT;
}

/** Returns 0 or the number of an error. */
static int try_address(struct tml_live_socket *self, const struct addrinfo *address)
{
	tml_close(&self->fd);
	self->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (self->fd < 0 ||
	    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)) < 0 ||
	    (connect(self->fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
		return errno;
	int errnum = await(self, POLLOUT, self->patience_ms);
	socklen_t size = sizeof(errnum);
	return !errnum && getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &errnum, &size) < 0 ? errno
											 : errnum;
}

struct tml_error *tml_live_connect(struct tml_live_socket *socket, const struct tml_live_url *url)
{
	char port[sizeof("65535")];
	snprintf(port, sizeof(port), "%u", url->port);
	const struct addrinfo hints = { .ai_family = url->family, .ai_socktype = SOCK_STREAM };
	struct addrinfo *addresses;
	int status = getaddrinfo(url->relay, port, &hints, &addresses);
	if (status)
		return tml_error_new(TML_ERROR_OS,
				     "%s: cannot find the address of %s: %s; check its name",
				     socket->name, url->relay, gai_strerror(status));
	int errnum = EHOSTUNREACH;
	for (const struct addrinfo *address = addresses; address && errnum;
	     address = address->ai_next)
		errnum = try_address(socket, address);
	freeaddrinfo(addresses);
	TML_TRY(tml_check_cancel(socket->monitor));
	if (!errnum)
		return NULL;
	return tml_error_suffix(
		tml_error_os(errnum, "%s: cannot connect to port %s", socket->name, port),
		"; start lttng-relayd there, with a --live-port that this machine can reach");
}

/** @p done is what send() or recv() returned. If that is no progress, it waits or fails. */
static struct tml_error *settle(const struct tml_live_socket *self, ssize_t done, short events)
{
	if (done > 0)
		return NULL;
	if (!done)
		return tml_error_new(TML_ERROR_OS, "%s: the relay closed the connection",
				     self->name);
	int errnum = errno == EAGAIN ? await(self, events, self->patience_ms) : errno;
	TML_TRY(tml_check_cancel(self->monitor));
	return errnum ? tml_error_os(errnum, "%s: the connection to the relay is lost", self->name)
		      : NULL;
}

struct tml_error *tml_live_send(const struct tml_live_socket *socket, const void *data, size_t size)
{
	TML_TRY(tml_check_cancel(socket->monitor));
	for (size_t sent = 0; sent < size;) {
		ssize_t done = send(socket->fd, (const char *)data + sent, size - sent,
				    MSG_DONTWAIT | MSG_NOSIGNAL);
		TML_TRY(settle(socket, done, POLLOUT));
		sent += (size_t)TML_MAX(done, 0);
	}
	return NULL;
}

struct tml_error *tml_live_receive(const struct tml_live_socket *socket, void *data, size_t size)
{
	for (size_t received = 0; received < size;) {
		ssize_t done =
			recv(socket->fd, (char *)data + received, size - received, MSG_DONTWAIT);
		TML_TRY(settle(socket, done, POLLIN));
		received += (size_t)TML_MAX(done, 0);
	}
	return NULL;
}

struct tml_error *tml_live_nap(const struct tml_live_socket *socket)
{
	await(socket, POLLIN, TML_LIVE_NAP_MS);
	return tml_check_cancel(socket->monitor);
}
