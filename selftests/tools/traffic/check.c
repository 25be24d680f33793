// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <unistd.h>

#include "options.h"

#define RETRY (500 * MSEC)

static bool ask_by_tcp(int fd, const struct path *path, struct echo *answer)
{
	struct request request = { .kind = REQUEST_WHO };

	return !sock_request(fd, path, request) &&
	       sock_read(fd, answer, sizeof(*answer));
}

static bool ask_by_udp(int fd, const struct path *path, int64_t ip_length,
		       struct echo *answer)
{
	static struct echo question[MAX_DATAGRAM / sizeof(struct echo) + 1];
	int64_t size = ip_length, deadline = now() + path->timeout;

	size -= IN6_IS_ADDR_V4MAPPED(&path->server.sin6_addr) ? 28 : 48;
	if (size < (int64_t)sizeof(*question))
		size = sizeof(*question);
	*question = (struct echo){ .magic = WIRE_MAGIC, .tos = path->tos };
	if (sock_connect(fd, path))
		return false;
	for (int64_t time = now(); time < deadline; time += RETRY) {
		if (write(fd, question, size) < 0)
			return false;
		if (sock_readable(fd, time + RETRY))
			return sock_read(fd, answer, sizeof(*answer));
	}
	errno = ETIMEDOUT;
	return false;
}

int traffic_check(const struct options *options)
{
	struct path path = options->path;
	struct echo answer;
	bool answered;
	int fd;

	path.timeout = options->timeout ?: 2 * SEC;
	fd = sock_open(&path, options->udp ? SOCK_DGRAM : SOCK_STREAM);
	if (fd < 0) {
		warn("cannot open a socket");
		return -1;
	}
	answered = options->udp ?
			   ask_by_udp(fd, &path, options->udp_size, &answer) :
			   ask_by_tcp(fd, &path, &answer);
	if (answered) {
		address_print(&answer.source);
	} else {
		if (errno == EINPROGRESS || errno == EAGAIN)
			errno = ETIMEDOUT;
		warn("no answer");
	}
	close(fd);
	return answered ? 0 : -1;
}
