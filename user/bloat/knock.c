// SPDX-License-Identifier: GPL-2.0
/*
 * Timing a TCP handshake that the server program never sees.
 *
 * An iperf3 server takes every connection for a client, or for a stream of the
 * test being set up, so an ordinary connect() would spoil the test. With quick
 * ACKs off, Linux holds back the last ACK of the handshake for 200 ms in the
 * hope of data to go with it. Closing without lingering in that time sends a
 * reset instead, and the peer's kernel forgets the half-open connection before
 * accept() can return it.
 */
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "bloat/knock.h"

/* The kernel repeats a SYN after a second; this is safely less. */
#define SYN_REPEAT_MIN 0.5

int knock_start(const union endpoint *peer, const struct egress *egress)
{
	const struct linger reset = { .l_onoff = 1, .l_linger = 0 };
	const int fd =
		egress_socket(egress, peer->any.sa_family, SOCK_STREAM, 0);
	const int off = 0;
	int reason;

	if (fd < 0)
		return -1;
	setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &off, sizeof(off));
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	if (!connect(fd, &peer->any, endpoint_size(peer)) ||
	    errno == EINPROGRESS)
		return fd;
	reason = errno;
	close(fd);
	errno = reason;
	return -1;
}

int knock_finish(int fd, double elapsed, double *rtt)
{
	struct tcp_info info = { 0 };
	socklen_t size = sizeof(int);
	int reason = 0;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &reason, &size);
	size = sizeof(info);
	getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size);
	close(fd);

	/* The kernel times an accepted SYN itself; a refusal is an answer too. */
	*rtt = !reason && info.tcpi_rtt ? info.tcpi_rtt / 1e6 : elapsed;
	/* After a repeat, only the kernel's own timing shows that the first got through. */
	if ((reason && reason != ECONNREFUSED) ||
	    (info.tcpi_total_retrans &&
	     (reason || !info.tcpi_rtt || elapsed - *rtt > SYN_REPEAT_MIN)))
		*rtt = -1;
	return reason;
}
