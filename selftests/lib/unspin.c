// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into programs that use libiperf, on the simulated clock.
 *
 * The library spins on select() while a test starts and ends. That is a blink
 * on a real machine, but simulated time hardly moves while a program runs, so
 * a quarter of a second takes a quarter of a minute. A short sleep before each
 * call lets the clock move. It must be too short to let a socket's buffer run
 * dry, so a scenario with a fast line sets UNSPIN_MICROSECONDS.
 */
#include <stdlib.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

#define PAUSE_MICROSECONDS 15000

int select(int count, fd_set *readable, fd_set *writable, fd_set *broken,
	   struct timeval *timeout)
{
	const char *given = getenv("UNSPIN_MICROSECONDS");
	const struct timespec pause = {
		.tv_nsec = 1000 * (given ? strtol(given, NULL, 10) :
					   PAUSE_MICROSECONDS),
	};
	struct timespec limit = { 0 };

	if (timeout)
		TIMEVAL_TO_TIMESPEC(timeout, &limit);
	nanosleep(&pause, NULL);
	return pselect(count, readable, writable, broken,
		       timeout ? &limit : NULL, NULL);
}
