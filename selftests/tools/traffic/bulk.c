// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/tcp.h>
#include <stdio.h>

#include "bulk.h"

/* Flows that start in the same instant would stay in step. */
#define STAGGER (3 * MSEC)

static void *flow_run(void *argument)
{
	struct flow *flow = argument;
	struct request request = { .kind = flow->kind, .bytes = INT64_MAX };

	sleep_until(flow->start);
	if (!sock_request(flow->fd, flow->path, request)) {
		sock_set_timeout(flow->fd, 0);
		if (flow->kind == REQUEST_UPLOAD)
			sock_pour(flow->fd, INT64_MAX);
		else
			sock_drain(flow->fd, flow->path->read_at_once);
	}
	flow->ended = true;
	return NULL;
}

int bulk_start(struct bulk *bulk, const struct path *path,
	       enum request_kind kind, int count)
{
	int64_t start = now();

	for (; bulk->count < count; bulk->count++) {
		struct flow *flow = &bulk->flows[bulk->count];

		flow->path = path;
		flow->kind = kind;
		flow->start = start + bulk->count % 64 * STAGGER;
		flow->fd = sock_open(path, SOCK_STREAM);
		if (flow->fd < 0)
			return -1;
		pthread_detach(thread_start(flow_run, flow));
	}
	return 0;
}

static struct tcp_info flow_info(const struct flow *flow)
{
	struct tcp_info info = {};
	socklen_t size = sizeof(info);

	getsockopt(flow->fd, IPPROTO_TCP, TCP_INFO, &info, &size);
	return info;
}

static int64_t flow_delivered(const struct flow *flow)
{
	struct tcp_info info = flow_info(flow);

	return (int64_t)(flow->kind == REQUEST_UPLOAD ?
				 info.tcpi_bytes_acked :
				 info.tcpi_bytes_received);
}

int64_t bulk_delivered(const struct bulk *bulk)
{
	int64_t bytes = 0;

	for (int i = 0; i < bulk->count; i++)
		bytes += flow_delivered(&bulk->flows[i]);
	return bytes;
}

void bulk_print(const char *prefix, const struct bulk *bulk)
{
	uint64_t segments = 0, disordered = 0, resent = 0, marked = 0;
	struct tcp_info info = {};
	bool up;

	if (!bulk->count)
		return;
	up = bulk->flows[0].kind == REQUEST_UPLOAD;
	for (int i = 0; i < bulk->count; i++) {
		info = flow_info(&bulk->flows[i]);
		segments += up ? info.tcpi_data_segs_out :
				 info.tcpi_data_segs_in;
		disordered += info.tcpi_rcv_ooopack;
		resent += info.tcpi_total_retrans;
		marked += info.tcpi_delivered_ce;
	}
	printf("%smss=%u\n", prefix,
	       up ? info.tcpi_snd_mss : info.tcpi_rcv_mss);
	printf("%ssegments=%" PRIu64 "\n", prefix, segments);
	if (up) {
		printf("%sresent=%" PRIu64 "\n", prefix, resent);
		printf("%sce=%" PRIu64 "\n", prefix, marked);
	} else {
		printf("%sout_of_order=%" PRIu64 "\n", prefix, disordered);
	}
}

int bulk_stop(struct bulk *bulk)
{
	static const struct sockaddr nowhere = { .sa_family = AF_UNSPEC };
	int failed = 0;

	for (int i = 0; i < bulk->count; i++) {
		struct flow *flow = &bulk->flows[i];

		failed += flow->ended || !flow_delivered(flow);
		/* Unlike close(), this acts while a thread is in the socket. */
		if (connect(flow->fd, &nowhere, sizeof(nowhere)))
			shutdown(flow->fd, SHUT_RDWR);
	}
	return failed;
}
