// SPDX-License-Identifier: GPL-2.0
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <linux/errqueue.h>

#include "bloat/hop.h"
#include "bloat/interrupt.h"

#define HOP_PATIENCE 0.5
#define TRACEROUTE_PORT 33434

static bool send_one_hop(int fd, union endpoint peer)
{
	const bool v6 = peer.any.sa_family == AF_INET6;
	const int level = v6 ? IPPROTO_IPV6 : IPPROTO_IP, one = 1;

	endpoint_set_port(&peer, TRACEROUTE_PORT);
	return !setsockopt(fd, level, v6 ? IPV6_UNICAST_HOPS : IP_TTL, &one,
			   sizeof(one)) &&
	       !setsockopt(fd, level, v6 ? IPV6_RECVERR : IP_RECVERR, &one,
			   sizeof(one)) &&
	       !sendto(fd, "", 0, 0, &peer.any, endpoint_size(&peer));
}

static bool read_time_exceeded(int fd, union endpoint *sender)
{
	union {
		struct cmsghdr align;
		char space[256];
	} buffer;
	struct msghdr message = { .msg_control = &buffer,
				  .msg_controllen = sizeof(buffer) };
	const struct cmsghdr *control;
	struct sock_extended_err error;
	bool v6;

	if (recvmsg(fd, &message, MSG_ERRQUEUE) < 0)
		return false;
	control = CMSG_FIRSTHDR(&message);
	if (!control)
		return false;
	memcpy(&error, CMSG_DATA(control), sizeof(error));
	v6 = error.ee_origin == SO_EE_ORIGIN_ICMP6;
	if (error.ee_type != (v6 ? ICMP6_TIME_EXCEEDED : ICMP_TIME_EXCEEDED))
		return false;
	memcpy(sender, CMSG_DATA(control) + sizeof(error),
	       v6 ? sizeof(sender->v6) : sizeof(sender->v4));
	return true;
}

/* Asking the network, as traceroute does, is right whatever the routing policy. */
bool hop_find_first(const union endpoint *server, const struct egress *egress,
		    union endpoint *hop)
{
	struct pollfd error = { .fd = egress_socket(egress,
						    server->any.sa_family,
						    SOCK_DGRAM, 0) };
	bool found;

	if (error.fd < 0)
		return false;
	found = send_one_hop(error.fd, *server) &&
		interrupt_poll(&error, 1, HOP_PATIENCE) > 0 &&
		read_time_exceeded(error.fd, hop);
	close(error.fd);
	return found;
}
