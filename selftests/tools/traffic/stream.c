// SPDX-License-Identifier: GPL-2.0
/*
 * UDP streams that ignore loss and marks.
 *
 * The plan fixes when each datagram is due, so both ends know how many were
 * sent. A TCP connection carries the plan, the server's port and the tally.
 * The receiver collects in batches and trusts the kernel's time stamps. For a
 * download, each of the client's sockets first greets the server, which opens
 * the way through a NAT.
 */
#include <inttypes.h>
#include <netinet/ip.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stream.h"

#define SEND_TICK (500 * USEC)
#define COLLECT_TICK (100 * MSEC)
#define BATCH 64
#define RECEIVE_BUFFER (256 << 20)

struct datagram {
	int64_t index, sent;
};

/* One end of a stream. The server has one socket, the client one a flow. */
struct end {
	const struct stream_plan *plan;
	int fds[MAX_FLOWS], fd_count;
	struct sockaddr_in6 peers[MAX_FLOWS];
	bool heard[MAX_FLOWS];
	int heard_count;
	size_t payload;
	struct stream_tally tally;
	struct samples delays;
};

static double gap(const struct stream_plan *plan)
{
	return 8.0 * plan->size * SEC / (double)plan->rate;
}

static int64_t due_by(const struct stream_plan *plan, int64_t time)
{
	return (int64_t)((double)(time - plan->start) / gap(plan)) + 1;
}

static struct span measured_indices(const struct stream_plan *plan)
{
	return (struct span){ due_by(plan, plan->measured.from),
			      due_by(plan, plan->measured.to) };
}

static struct end *end_new(const struct stream_plan *plan,
			   const struct in6_addr *server)
{
	struct end *end = calloc(1, sizeof(*end));

	if (!end)
		abort();
	end->plan = plan;
	end->payload = plan->size - (IN6_IS_ADDR_V4MAPPED(server) ? 28 : 48);
	return end;
}

static int end_add_socket(struct end *end, int fd)
{
	if (fd < 0)
		return -1;
	sock_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, RECEIVE_BUFFER);
	sock_set(fd, SOL_SOCKET, SO_SNDBUFFORCE, RECEIVE_BUFFER);
	sock_set(fd, SOL_SOCKET, SO_TIMESTAMPNS, 1);
	sock_set(fd, IPPROTO_IP, IP_RECVTOS, 1);
	sock_set(fd, IPPROTO_IPV6, IPV6_RECVTCLASS, 1);
	end->fds[end->fd_count++] = fd;
	return 0;
}

static void end_free(struct end *end)
{
	for (int i = 0; i < end->fd_count; i++)
		close(end->fds[i]);
	free(end);
}

static void hear_greetings(struct end *end)
{
	struct sockaddr_in6 peer;
	socklen_t size = sizeof(peer);
	int32_t flow;

	while (recvfrom(end->fds[0], &flow, sizeof(flow), MSG_DONTWAIT,
			(struct sockaddr *)&peer, &size) == sizeof(flow)) {
		if (flow < 0 || flow >= end->plan->flows || end->heard[flow])
			continue;
		end->peers[flow] = peer;
		end->heard[flow] = true;
		end->heard_count++;
	}
}

/* Sends a run of datagrams that share a socket, and gives their number. */
static int send_batch(const struct end *end, int64_t first, int64_t limit)
{
	static char padding[MAX_DATAGRAM];
	int most = end->fd_count == 1 ? BATCH : 1, count, ready = 0;
	struct mmsghdr messages[BATCH];
	struct datagram heads[BATCH];
	struct iovec parts[BATCH][2];
	int64_t time = now();

	for (count = 0; count < most && first + count < limit; count++) {
		int64_t flow = (first + count) % end->plan->flows;

		if (!end->heard[flow])
			continue;
		heads[ready] = (struct datagram){ first + count, time };
		parts[ready][0].iov_base = &heads[ready];
		parts[ready][0].iov_len = sizeof(*heads);
		parts[ready][1].iov_base = padding;
		parts[ready][1].iov_len = end->payload - sizeof(*heads);
		messages[ready].msg_hdr = (struct msghdr){
			.msg_name = (void *)&end->peers[flow],
			.msg_namelen = sizeof(*end->peers),
			.msg_iov = parts[ready],
			.msg_iovlen = 2,
		};
		ready++;
	}
	sendmmsg(end->fds[first % end->fd_count], messages, ready,
		 MSG_DONTWAIT);
	return count;
}

static void send_stream(struct end *end)
{
	const struct stream_plan *plan = end->plan;
	int64_t last = measured_indices(plan).to;
	int64_t next = due_by(plan, now());

	while (next < last) {
		int64_t wake =
			plan->start + (int64_t)(gap(plan) * (double)next);
		int64_t limit;

		sleep_until(wake + (gap(plan) < SEND_TICK ? SEND_TICK : 1));
		if (end->heard_count < plan->flows)
			hear_greetings(end);
		limit = due_by(plan, now());
		while (next < limit)
			next += send_batch(end, next, limit);
	}
}

static void count_datagram(struct end *end, struct msghdr *message)
{
	const struct datagram *head = message->msg_iov->iov_base;
	struct timespec stamp = {};
	int tos = 0;

	for (struct cmsghdr *c = CMSG_FIRSTHDR(message); c;
	     c = CMSG_NXTHDR(message, c)) {
		if (c->cmsg_level == SOL_SOCKET)
			memcpy(&stamp, CMSG_DATA(c), sizeof(stamp));
		else if (c->cmsg_level == IPPROTO_IP)
			tos = *CMSG_DATA(c);
		else
			memcpy(&tos, CMSG_DATA(c), sizeof(tos));
	}
	if (span_holds(end->plan->measured, from_timespec(stamp)))
		end->tally.arrived++;
	if (!span_holds(measured_indices(end->plan), head->index))
		return;
	end->tally.received++;
	end->tally.marked += IPTOS_ECN(tos) == IPTOS_ECN_CE;
	samples_add(&end->delays, from_timespec(stamp) - head->sent);
}

static int collect_batch(struct end *end, int fd)
{
	struct cmsghdr controls[BATCH][6];
	struct mmsghdr messages[BATCH];
	struct datagram heads[BATCH];
	struct iovec parts[BATCH];
	int count;

	for (int i = 0; i < BATCH; i++) {
		parts[i] = (struct iovec){ &heads[i], sizeof(*heads) };
		messages[i].msg_hdr = (struct msghdr){
			.msg_iov = &parts[i],
			.msg_iovlen = 1,
			.msg_control = controls[i],
			.msg_controllen = sizeof(*controls),
		};
	}
	count = recvmmsg(fd, messages, BATCH, MSG_DONTWAIT, NULL);
	for (int i = 0; i < count; i++)
		count_datagram(end, &messages[i].msg_hdr);
	return count;
}

static void collect_flow(struct end *end, int32_t flow)
{
	int fd = end->fds[flow];

	while (collect_batch(end, fd) > 0)
		end->heard[flow] = true;
	if (!end->heard[flow] && end->peers[flow].sin6_port)
		sendto(fd, &flow, sizeof(flow), MSG_DONTWAIT,
		       (struct sockaddr *)&end->peers[flow],
		       sizeof(*end->peers));
}

static void receive_stream(struct end *end)
{
	for (int64_t time = now(); time < end->plan->measured.to + GRACE;
	     time += COLLECT_TICK) {
		sleep_until(time);
		for (int flow = 0; flow < end->fd_count; flow++)
			collect_flow(end, flow);
	}
	end->tally.delay = samples_finish(&end->delays);
}

static bool run_client(struct stream *stream, struct end *end, int control)
{
	struct request request = { .kind = stream->kind,
				   .stream = stream->plan };
	struct sockaddr_in6 server = stream->path->server;
	bool up = stream->kind == REQUEST_STREAM_UP;

	if (sock_request(control, stream->path, request) ||
	    !sock_read(control, &server.sin6_port, sizeof(server.sin6_port)))
		return false;
	for (int flow = 0; flow < stream->plan.flows; flow++) {
		if (end_add_socket(end, sock_open(stream->path, SOCK_DGRAM)))
			return false;
		end->peers[flow] = server;
		end->heard[flow] = up;
		end->heard_count += up;
	}
	if (up) {
		send_stream(end);
		return sock_read(control, &stream->tally, sizeof(end->tally));
	}
	receive_stream(end);
	stream->tally = end->tally;
	return true;
}

void *stream_run(void *argument)
{
	struct stream *stream = argument;
	int control = sock_open(stream->path, SOCK_STREAM);
	struct end *end;

	if (control < 0)
		return NULL;
	end = end_new(&stream->plan, &stream->path->server.sin6_addr);
	stream->done = run_client(stream, end, control);
	end_free(end);
	close(control);
	return NULL;
}

void stream_print(const char *prefix, const struct stream *stream)
{
	const struct stream_plan *plan = &stream->plan;
	const struct stream_tally *tally = &stream->tally;
	struct span indices = measured_indices(plan);
	int64_t sent = indices.to - indices.from;

	printf("%skbit=%" PRId64 "\n", prefix,
	       tally->arrived * plan->size * 8 * MSEC /
		       (plan->measured.to - plan->measured.from));
	printf("%ssent=%" PRId64 "\n", prefix, sent);
	printf("%slost=%" PRId64 "\n", prefix, sent - tally->received);
	printf("%sce=%" PRId64 "\n", prefix, tally->marked);
	summary_print(prefix, "delay", &tally->delay);
}

static bool plan_is_sound(const struct stream_plan *plan)
{
	return plan->rate > 0 && plan->flows > 0 && plan->flows <= MAX_FLOWS &&
	       plan->size >= MIN_DATAGRAM && plan->size <= MAX_DATAGRAM;
}

/* Binds @fd to a free port of @local, and tells the client which. */
static bool offer_port(int control, int fd, struct sockaddr_in6 local)
{
	socklen_t size = sizeof(local);

	local.sin6_port = 0;
	return !bind(fd, (struct sockaddr *)&local, size) &&
	       !getsockname(fd, (struct sockaddr *)&local, &size) &&
	       write(control, &local.sin6_port, sizeof(local.sin6_port)) > 0;
}

void stream_serve(int control, const struct request *request)
{
	struct sockaddr_in6 local = {};
	socklen_t size = sizeof(local);
	struct end *end;

	if (!plan_is_sound(&request->stream) ||
	    getsockname(control, (struct sockaddr *)&local, &size))
		return;
	end = end_new(&request->stream, &local.sin6_addr);
	if (!end_add_socket(end, socket(AF_INET6, SOCK_DGRAM, 0)) &&
	    offer_port(control, end->fds[0], local)) {
		sock_set_tos(end->fds[0], request->tos);
		if (request->kind == REQUEST_STREAM_DOWN) {
			send_stream(end);
		} else {
			receive_stream(end);
			send(control, &end->tally, sizeof(end->tally), 0);
		}
	}
	end_free(end);
}
