/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_SELFTESTS_LIB_CLOCK_H
#define ROSTICK_SELFTESTS_LIB_CLOCK_H

#include <stdint.h>
#include <time.h>

#define USEC INT64_C(1000)
#define MSEC (1000 * USEC)
#define SEC (1000 * MSEC)

/* A stretch of time that includes @from and excludes @to. */
struct span {
	int64_t from, to;
};

static inline int span_holds(struct span span, int64_t time)
{
	return time >= span.from && time < span.to;
}

static inline int64_t from_timespec(struct timespec time)
{
	return time.tv_sec * SEC + time.tv_nsec;
}

static inline struct timespec to_timespec(int64_t time)
{
	return (struct timespec){ time / SEC, time % SEC };
}

/* The real-time clock, because the kernel stamps datagrams with it. */
static inline int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return from_timespec(time);
}

static inline void sleep_until(int64_t time)
{
	struct timespec until = to_timespec(time);

	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
}

#endif
