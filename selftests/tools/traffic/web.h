/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAFFIC_WEB_H
#define TRAFFIC_WEB_H

#include "samples.h"
#include "sock.h"

/* Clients that each fetch an object over a new connection, again and again. */
struct web {
	const struct path *path;
	struct span measured;
	int64_t size;
	pthread_t clients[MAX_FLOWS];
	int count;

	pthread_mutex_t lock;
	struct samples times;
	unsigned int seed, failed;
};

void web_start(struct web *web, int count);
/* Waits for the last fetches and prints the figures. */
void web_finish(struct web *web);

#endif
