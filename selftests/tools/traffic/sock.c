// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sock.h"

/* System calls are slow under User-Mode Linux, so each moves a great deal. */
#define CHUNK (8 << 20)
#define WAKE_AFTER (64 << 10)
#define THREAD_STACK (256 << 10)

static char zeros[CHUNK];

int address_parse(const char *text, struct in6_addr *address)
{
	if (inet_pton(AF_INET6, text, address) == 1)
		return 0;
	*address = (struct in6_addr){ .s6_addr = { [10] = 0xff, 0xff } };
	return inet_pton(AF_INET, text, &address->s6_addr[12]) == 1 ? 0 : -1;
}

void address_print(const struct in6_addr *address)
{
	char text[INET6_ADDRSTRLEN];

	if (IN6_IS_ADDR_V4MAPPED(address))
		inet_ntop(AF_INET, &address->s6_addr[12], text, sizeof(text));
	else
		inet_ntop(AF_INET6, address, text, sizeof(text));
	puts(text);
}

int sock_set(int fd, int level, int option, int value)
{
	return setsockopt(fd, level, option, &value, sizeof(value));
}

void sock_set_tos(int fd, int tos)
{
	sock_set(fd, IPPROTO_IP, IP_TOS, tos);
	sock_set(fd, IPPROTO_IPV6, IPV6_TCLASS, tos);
}

void sock_set_timeout(int fd, int64_t timeout)
{
	struct timeval time = { timeout / SEC, timeout % SEC / USEC };

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &time, sizeof(time));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof(time));
}

int sock_set_congestion(int fd, const char *name)
{
	return setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, strlen(name));
}

static int bind_source(int fd, const struct sockaddr_in6 *source)
{
	if (IN6_IS_ADDR_UNSPECIFIED(&source->sin6_addr))
		return 0;
	sock_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	return bind(fd, (const struct sockaddr *)source, sizeof(*source));
}

int sock_open(const struct path *path, int type)
{
	/* Reset on close, so that no backlog leaks into the next run. */
	static const struct linger reset = { .l_onoff = 1 };
	int fd = socket(AF_INET6, type, 0);

	if (fd < 0)
		return -1;
	if (path->tos)
		sock_set_tos(fd, path->tos);
	if (type == SOCK_STREAM)
		setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	if (bind_source(fd, &path->source) ||
	    (type == SOCK_STREAM &&
	     sock_set_congestion(fd, path->congestion))) {
		close(fd);
		return -1;
	}
	return fd;
}

int sock_connect(int fd, const struct path *path)
{
	return connect(fd, (const struct sockaddr *)&path->server,
		       sizeof(path->server));
}

int sock_request(int fd, const struct path *path, struct request request)
{
	request.magic = WIRE_MAGIC;
	request.tos = path->tos;
	snprintf(request.congestion, sizeof(request.congestion), "%s",
		 path->congestion);
	sock_set_timeout(fd, path->timeout);
	if (sock_connect(fd, path))
		return -1;
	return write(fd, &request, sizeof(request)) < 0 ? -1 : 0;
}

bool sock_read(int fd, void *buffer, size_t size)
{
	return recv(fd, buffer, size, MSG_WAITALL) == (ssize_t)size;
}

bool sock_readable(int fd, int64_t until)
{
	struct pollfd wanted = { .fd = fd, .events = POLLIN };
	int64_t left = until - now();
	struct timespec timeout = to_timespec(left);

	return left > 0 && ppoll(&wanted, 1, &timeout, NULL) > 0;
}

void sock_pour(int fd, int64_t bytes)
{
	while (bytes) {
		ssize_t sent = write(fd, zeros, bytes < CHUNK ? bytes : CHUNK);

		if (sent <= 0)
			break;
		bytes -= sent;
	}
}

/* Unless it reads @at_once, data waits, and so the window changes with each ACK. */
int64_t sock_drain(int fd, bool at_once)
{
	const int flags = MSG_TRUNC | (at_once ? 0 : MSG_WAITALL);
	int64_t bytes = 0;
	ssize_t got;

	sock_set(fd, SOL_SOCKET, SO_RCVLOWAT, at_once ? 1 : WAKE_AFTER);
	/* MSG_TRUNC discards the data in the kernel: @zeros stays as it is. */
	while ((got = recv(fd, zeros, CHUNK, flags)) > 0)
		bytes += got;
	return bytes;
}

pthread_t thread_start(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	if (pthread_create(&thread, &attributes, run, argument))
		abort();
	pthread_attr_destroy(&attributes);
	return thread;
}
