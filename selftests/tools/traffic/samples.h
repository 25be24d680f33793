/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAFFIC_SAMPLES_H
#define TRAFFIC_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

struct samples {
	int64_t *values;
	size_t count, room;
};

struct summary {
	int64_t min, mean, p50, p95, p99, max;
};

void samples_add(struct samples *samples, int64_t value);
/* Empties @samples. The summary of none is all zeros. */
struct summary samples_finish(struct samples *samples);
void summary_print(const char *prefix, const char *name,
		   const struct summary *summary);

#endif
