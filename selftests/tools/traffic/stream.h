/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAFFIC_STREAM_H
#define TRAFFIC_STREAM_H

#include "samples.h"
#include "sock.h"

/* How long after the measured span a packet still counts as delivered. */
#define GRACE SEC
#define MIN_DATAGRAM 64

struct stream_tally {
	/* Of the datagrams that were due in the measured span: */
	int64_t received, marked;
	struct summary delay;
	/* Of those that arrived in it: */
	int64_t arrived;
};

struct stream {
	const struct path *path;
	struct stream_plan plan;
	enum request_kind kind;
	struct stream_tally tally;
	bool done;
};

/* A thread that runs the client's end of a struct stream. */
void *stream_run(void *stream);
void stream_print(const char *prefix, const struct stream *stream);
void stream_serve(int control, const struct request *request);

#endif
