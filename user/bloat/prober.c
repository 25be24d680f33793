// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "bloat/echo.h"
#include "bloat/knock.h"
#include "bloat/prober.h"
#include "clock.h"
#include "error.h"

/* How many later probes may be sent before one is forgotten. A knock holds a socket. */
#define ECHO_WINDOW 1024
#define KNOCK_WINDOW 256

/* A flood of other people's ICMP must not keep the caller from its other work. */
#define READS_PER_CALL 64

struct probe {
	double sent;
	uint32_t seq;
	int knock_fd;
	bool waiting;
};

struct target {
	enum probe_kind kind;
	union endpoint peer;
	struct echo echo;
	uint32_t next_seq;
	uint32_t window;
	struct probe probes[];
};

struct prober {
	int epoll_fd;
	struct egress egress;
	int count;
	struct target *targets[PROBER_TARGETS_MAX];
};

struct prober *prober_new(const struct egress *egress)
{
	struct prober *prober = calloc(1, sizeof(*prober));

	if (prober)
		prober->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (!prober || prober->epoll_fd < 0) {
		error_record_errno("cannot start probing");
		free(prober);
		return NULL;
	}
	prober->egress = *egress;
	return prober;
}

/* A forked child may hold the socket for a moment, so closing it is not enough. */
static void unwatch(const struct prober *prober, int fd)
{
	epoll_ctl(prober->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

static int watch(const struct prober *prober, int fd, uint32_t events,
		 int target, uint32_t seq)
{
	struct epoll_event event = { .events = events,
				     .data.u64 = (uint64_t)target << 32 | seq };

	if (!epoll_ctl(prober->epoll_fd, EPOLL_CTL_ADD, fd, &event))
		return 0;
	close(fd);
	return -1;
}

static void forget(const struct prober *prober, const struct target *target,
		   struct probe *probe)
{
	if (probe->waiting && target->kind == PROBE_TCP) {
		unwatch(prober, probe->knock_fd);
		close(probe->knock_fd);
	}
	probe->waiting = false;
}

void prober_free(struct prober *prober)
{
	if (!prober)
		return;
	for (int i = 0; i < prober->count; i++) {
		struct target *target = prober->targets[i];

		for (uint32_t slot = 0; slot < target->window; slot++)
			forget(prober, target, &target->probes[slot]);
		if (target->kind != PROBE_TCP)
			close(target->echo.fd);
		free(target);
	}
	close(prober->epoll_fd);
	free(prober);
}

int prober_add(struct prober *prober, const union endpoint *peer,
	       enum probe_kind kind)
{
	const uint32_t window = kind == PROBE_TCP ? KNOCK_WINDOW : ECHO_WINDOW;
	char text[ENDPOINT_TEXT_SIZE];
	struct target *target;

	endpoint_format(peer, text);
	if (prober->count == PROBER_TARGETS_MAX)
		return error_set("cannot probe %s: the limit is %d addresses",
				 text, PROBER_TARGETS_MAX);
	target =
		calloc(1, sizeof(*target) + window * sizeof(target->probes[0]));
	if (target)
		target->echo.timestamps = kind == PROBE_TIMESTAMP;
	if (!target ||
	    (kind != PROBE_TCP &&
	     (echo_open(&target->echo, peer, &prober->egress) ||
	      watch(prober, target->echo.fd, EPOLLIN, prober->count, 0)))) {
		error_record_errno("cannot probe %s", text);
		free(target);
		return -1;
	}
	target->kind = kind;
	target->peer = *peer;
	target->window = window;
	prober->targets[prober->count] = target;
	return prober->count++;
}

const char *prober_method(const struct prober *prober, int target)
{
	if (prober->targets[target]->kind == PROBE_TCP)
		return "tcp";
	return prober->targets[target]->echo.raw ? "icmp-raw" : "icmp";
}

int prober_fd(const struct prober *prober)
{
	return prober->epoll_fd;
}

void prober_send(struct prober *prober, int number)
{
	struct target *target = prober->targets[number];
	struct probe *probe =
		&target->probes[target->next_seq % target->window];

	forget(prober, target, probe);
	probe->seq = target->next_seq++;
	probe->sent = clock_now();
	if (target->kind != PROBE_TCP) {
		probe->waiting = echo_send(&target->echo, probe->seq);
		return;
	}
	probe->knock_fd = knock_start(&target->peer, &prober->egress);
	probe->waiting =
		probe->knock_fd >= 0 &&
		!watch(prober, probe->knock_fd, EPOLLOUT, number, probe->seq);
}

/* Completes @reply, of which the target is known, and for a knock the sequence number. */
static bool read_reply(const struct prober *prober, struct probe_reply *reply)
{
	struct target *target = prober->targets[reply->target];
	struct probe *probe;
	double arrived = 0;

	if (target->kind != PROBE_TCP &&
	    !echo_receive(&target->echo, &reply->seq, &arrived))
		return false;
	probe = &target->probes[reply->seq % target->window];
	if (!probe->waiting || probe->seq != reply->seq)
		return false;

	probe->waiting = false;
	reply->sent = probe->sent;
	if (target->kind == PROBE_TCP) {
		unwatch(prober, probe->knock_fd);
		knock_finish(probe->knock_fd, clock_now() - probe->sent,
			     &reply->rtt);
		return reply->rtt >= 0;
	}
	reply->peer_clock = target->echo.peer_clock;
	reply->rtt =
		(arrived > probe->sent ? arrived : clock_now()) - probe->sent;
	return true;
}

bool prober_receive(struct prober *prober, struct probe_reply *reply)
{
	struct epoll_event event;

	for (int i = 0; i < READS_PER_CALL &&
			epoll_wait(prober->epoll_fd, &event, 1, 0) == 1;
	     i++) {
		*reply = (struct probe_reply){
			.target = (int)(event.data.u64 >> 32),
			.seq = (uint32_t)event.data.u64,
		};
		if (read_reply(prober, reply))
			return true;
	}
	return false;
}
