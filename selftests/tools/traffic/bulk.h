/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAFFIC_BULK_H
#define TRAFFIC_BULK_H

#include <stdatomic.h>

#include "sock.h"

struct flow {
	const struct path *path;
	enum request_kind kind;
	int64_t start;
	int fd;
	atomic_bool ended;
};

/* Endless TCP flows in one direction. */
struct bulk {
	struct flow flows[MAX_FLOWS];
	int count;
};

int bulk_start(struct bulk *bulk, const struct path *path,
	       enum request_kind kind, int count);
/* Bytes that have reached the far end's TCP, in order. */
int64_t bulk_delivered(const struct bulk *bulk);
void bulk_print(const char *prefix, const struct bulk *bulk);
/* Resets the flows, and gives the number that had broken or never began. */
int bulk_stop(struct bulk *bulk);

#endif
