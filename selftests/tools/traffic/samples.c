// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/clock.h"
#include "samples.h"

void samples_add(struct samples *samples, int64_t value)
{
	if (samples->count == samples->room) {
		samples->room = 2 * samples->room + 1024;
		samples->values = reallocarray(samples->values, samples->room,
					       sizeof(value));
		if (!samples->values)
			abort();
	}
	samples->values[samples->count++] = value;
}

static int ascending(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* By nearest rank, so that every percentile is a value that was seen. */
static int64_t percentile(const struct samples *sorted, size_t percent)
{
	return sorted->values[(sorted->count * percent + 99) / 100 - 1];
}

struct summary samples_finish(struct samples *samples)
{
	struct summary summary = {};
	int64_t sum = 0;

	if (!samples->count)
		return summary;
	qsort(samples->values, samples->count, sizeof(int64_t), ascending);
	for (size_t i = 0; i < samples->count; i++)
		sum += samples->values[i];
	summary.min = samples->values[0];
	summary.mean = sum / (int64_t)samples->count;
	summary.p50 = percentile(samples, 50);
	summary.p95 = percentile(samples, 95);
	summary.p99 = percentile(samples, 99);
	summary.max = percentile(samples, 100);
	free(samples->values);
	*samples = (struct samples){};
	return summary;
}

static void print_time(const char *prefix, const char *name, const char *which,
		       int64_t time)
{
	printf("%s%s_%s_us=%" PRId64 "\n", prefix, name, which, time / USEC);
}

void summary_print(const char *prefix, const char *name,
		   const struct summary *summary)
{
	/* No figure rather than a flattering zero, when nothing arrived. */
	if (!summary->max)
		return;
	print_time(prefix, name, "min", summary->min);
	print_time(prefix, name, "mean", summary->mean);
	print_time(prefix, name, "p50", summary->p50);
	print_time(prefix, name, "p95", summary->p95);
	print_time(prefix, name, "p99", summary->p99);
	print_time(prefix, name, "max", summary->max);
}
