// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "options.h"
#include "stream.h"

/* A connection that has been stuck for this long has lost its client. */
#define ABANDONED (120 * SEC)

static void tell_source(int fd)
{
	struct echo echo = { .magic = WIRE_MAGIC };
	struct sockaddr_in6 peer = {};
	socklen_t size = sizeof(peer);

	getpeername(fd, (struct sockaddr *)&peer, &size);
	echo.source = peer.sin6_addr;
	send(fd, &echo, sizeof(echo), 0);
}

static void answer(int fd, struct request *request)
{
	request->congestion[sizeof(request->congestion) - 1] = '\0';
	sock_set_congestion(fd, request->congestion);
	if (request->tos)
		sock_set_tos(fd, request->tos);
	switch (request->kind) {
	case REQUEST_WHO:
		tell_source(fd);
		break;
	case REQUEST_DOWNLOAD:
		sock_pour(fd, request->bytes);
		break;
	case REQUEST_UPLOAD:
		sock_drain(fd, false);
		break;
	case REQUEST_STREAM_DOWN:
	case REQUEST_STREAM_UP:
		stream_serve(fd, request);
		break;
	default:
		break;
	}
}

static void *serve_connection(void *argument)
{
	int fd = *(int *)argument;
	struct request request;

	free(argument);
	sock_set_timeout(fd, ABANDONED);
	if (sock_read(fd, &request, sizeof(request)) &&
	    request.magic == WIRE_MAGIC)
		answer(fd, &request);
	close(fd);
	return NULL;
}

static void echo_once(int fd, int *tos)
{
	static struct echo echo[MAX_DATAGRAM / sizeof(struct echo) + 1];
	struct iovec data = { echo, sizeof(echo) };
	struct sockaddr_in6 peer = {};
	struct cmsghdr control[4];
	struct msghdr message = {
		.msg_name = &peer,
		.msg_namelen = sizeof(peer),
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = recvmsg(fd, &message, 0);

	if (size < (ssize_t)sizeof(*echo) || echo->magic != WIRE_MAGIC)
		return;
	if (echo->tos != *tos) {
		*tos = echo->tos;
		sock_set_tos(fd, *tos);
	}
	echo->source = peer.sin6_addr;
	data.iov_len = size;
	/* Answer from the address that was asked, by whichever route. */
	if (CMSG_FIRSTHDR(&message))
		((struct in6_pktinfo *)CMSG_DATA(control))->ipi6_ifindex = 0;
	sendmsg(fd, &message, MSG_DONTWAIT);
}

static void *serve_echoes(void *argument)
{
	int fd = *(int *)argument, tos = 0;

	for (;;)
		echo_once(fd, &tos);
	return NULL;
}

static int bound_socket(int type, const struct sockaddr_in6 *address)
{
	int fd = socket(AF_INET6, type, 0);

	if (fd < 0)
		return -1;
	if (type == SOCK_STREAM)
		sock_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	else
		sock_set(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
	if (bind(fd, (const struct sockaddr *)address, sizeof(*address))) {
		close(fd);
		return -1;
	}
	return fd;
}

int traffic_serve(const struct options *options)
{
	int listener = bound_socket(SOCK_STREAM, &options->path.server);
	static int echoes;

	echoes = bound_socket(SOCK_DGRAM, &options->path.server);
	/* The caller goes on only once the ports are open. */
	if (listener < 0 || echoes < 0 || listen(listener, SOMAXCONN) ||
	    daemon(1, 0)) {
		warn("cannot serve on port %d", (int)options->port);
		return -1;
	}
	thread_start(serve_echoes, &echoes);
	for (;;) {
		int *fd = malloc(sizeof(*fd));

		if (!fd)
			return -1;
		*fd = accept(listener, NULL, NULL);
		if (*fd < 0) {
			free(fd);
			return -1;
		}
		pthread_detach(thread_start(serve_connection, fd));
	}
}
