// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "web.h"

#define LONGEST_PAUSE_US 400000

static bool fetch(const struct web *web)
{
	struct request request = { .kind = REQUEST_DOWNLOAD,
				   .bytes = web->size };
	int fd = sock_open(web->path, SOCK_STREAM);
	bool whole;

	if (fd < 0)
		return false;
	whole = !sock_request(fd, web->path, request) &&
		sock_drain(fd, false) == web->size;
	close(fd);
	return whole;
}

static int64_t next_start(struct web *web)
{
	int pause;

	pthread_mutex_lock(&web->lock);
	pause = rand_r(&web->seed) % LONGEST_PAUSE_US;
	pthread_mutex_unlock(&web->lock);
	return now() + pause * USEC;
}

static void *client_run(void *argument)
{
	struct web *web = argument;
	int64_t start;

	while ((start = next_start(web)) < web->measured.to) {
		bool whole;

		sleep_until(start);
		whole = fetch(web);
		if (start < web->measured.from)
			continue;
		pthread_mutex_lock(&web->lock);
		if (whole)
			samples_add(&web->times, now() - start);
		else
			web->failed++;
		pthread_mutex_unlock(&web->lock);
	}
	return NULL;
}

void web_start(struct web *web, int count)
{
	pthread_mutex_init(&web->lock, NULL);
	while (web->count < count)
		web->clients[web->count++] = thread_start(client_run, web);
}

void web_finish(struct web *web)
{
	struct summary summary;

	if (!web->count)
		return;
	for (int i = 0; i < web->count; i++)
		pthread_join(web->clients[i], NULL);
	printf("web_done=%zu\nweb_failed=%u\n", web->times.count, web->failed);
	summary = samples_finish(&web->times);
	summary_print("", "web", &summary);
}
