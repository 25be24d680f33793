// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bloat/interrupt.h"
#include "bloat/knock.h"
#include "bloat/locate.h"
#include "bloat/lookup.h"
#include "clock.h"
#include "config/number.h"
#include "error.h"

#define KNOCKS_MAX (LOOKUP_ADDRESSES_MAX * PORT_RANGE_MAX)
/* The head start that each candidate has on the next. */
#define KNOCK_STAGGER 0.25
#define SERVER_PATIENCE 4.0

/* Every port of every address is a candidate; the addresses take turns. */
struct search {
	struct lookup host;
	struct port_range ports;
	struct pollfd knocks[KNOCKS_MAX];
	double sent[KNOCKS_MAX];
	unsigned int started;
	unsigned int waiting;
	int reason;
};

int port_range_parse(const char *text, struct port_range *ports)
{
	const size_t dash = strcspn(text, "-");
	uint32_t first, last;
	char head[16];

	snprintf(head, sizeof(head), "%.*s", (int)dash, text);
	if (dash >= sizeof(head) ||
	    number_parse(head, "a port", 1, UINT16_MAX, &first) ||
	    number_parse(text[dash] ? text + dash + 1 : head, "a port", first,
			 UINT16_MAX, &last))
		return error_set(
			"'%s' is not a port: write 5201, or a range such as 5201-5210",
			text);
	if (last - first >= PORT_RANGE_MAX)
		return error_set(
			"the range %s is too wide: give at most %d ports", text,
			PORT_RANGE_MAX);
	*ports = (struct port_range){ first, last };
	return 0;
}

static struct server candidate(const struct search *search, unsigned int index)
{
	struct server server = {
		.address = search->host.addresses[index % search->host.count],
		.port = search->ports.first + index / search->host.count,
	};

	endpoint_set_port(&server.address, server.port);
	return server;
}

/* A refusal proves that the host is there, which says more than any other failure. */
static void note_failure(struct search *search, int reason)
{
	if (search->reason != ECONNREFUSED)
		search->reason = reason;
}

static void knock_next(struct search *search, const struct egress *egress)
{
	const unsigned int index = search->started++;
	const struct server server = candidate(search, index);

	search->sent[index] = clock_now();
	search->knocks[index].fd = knock_start(&server.address, egress);
	search->knocks[index].events = POLLOUT;
	if (search->knocks[index].fd < 0)
		note_failure(search, errno);
	else
		search->waiting++;
}

static bool take_answers(struct search *search, struct server *server)
{
	for (unsigned int i = 0; i < search->started; i++) {
		struct pollfd *knock = &search->knocks[i];
		const double elapsed = clock_now() - search->sent[i];
		double rtt;
		int reason;

		if (knock->fd < 0 || !knock->revents)
			continue;
		reason = knock_finish(knock->fd, elapsed, &rtt);
		knock->fd = -1;
		search->waiting--;
		if (!reason) {
			*server = candidate(search, i);
			server->rtt = rtt < 0 ? elapsed : rtt;
			return true;
		}
		note_failure(search, reason);
	}
	return false;
}

/* Returns 1 if a candidate listens, 0 if none does, and -1 if interrupted. */
static int knock_all(struct search *search, const struct egress *egress,
		     struct server *server)
{
	const unsigned int count =
		search->host.count *
		(search->ports.last - search->ports.first + 1U);
	const double spread = SERVER_PATIENCE / 2 / count;
	const double deadline = clock_now() + SERVER_PATIENCE;

	while ((search->started < count || search->waiting) &&
	       clock_now() < deadline) {
		if (search->started < count)
			knock_next(search, egress);
		if (!search->waiting)
			continue;
		if (interrupt_poll(search->knocks, search->started,
				   spread < KNOCK_STAGGER ? spread :
							    KNOCK_STAGGER) < 0)
			return -1;
		if (take_answers(search, server))
			return 1;
	}
	return 0;
}

static int explain_absence(const struct server_name *name, int reason)
{
	char ports[sizeof("ports 65535-65535")];

	if (name->ports.first == name->ports.last)
		snprintf(ports, sizeof(ports), "port %u", name->ports.first);
	else
		snprintf(ports, sizeof(ports), "ports %u-%u", name->ports.first,
			 name->ports.last);
	if (reason == ECONNREFUSED)
		return error_set(
			"nothing listens on %s %s: run 'iperf3 -s -p %u' there",
			name->host, ports, name->ports.first);
	return error_set(
		"cannot reach %s %s (%s): check the address, and run 'iperf3 -s -p %u' there",
		name->host, ports, strerror(reason), name->ports.first);
}

int locate_server(const struct server_name *name, const struct egress *egress,
		  struct server *server)
{
	struct search search = { .ports = name->ports, .reason = ETIMEDOUT };
	int found;

	if (lookup_host(name->host, name->family, &search.host))
		return -1;
	found = knock_all(&search, egress, server);
	for (unsigned int i = 0; i < search.started; i++)
		if (search.knocks[i].fd >= 0)
			close(search.knocks[i].fd);
	if (!found)
		return explain_absence(name, search.reason);
	return found < 0 ? -1 : 0;
}
