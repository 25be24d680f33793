// SPDX-License-Identifier: GPL-2.0
/*
 * An iperf3 server runs one test at a time, and a client that vanishes without
 * a word can leave it busy for minutes or for good. Here each test has a
 * process of its own, which is replaced when it ends or its connections fall
 * silent.
 */
#include "bloat/interrupt.h"
#include "bloat/load.h"
#include "bloat/serve.h"
#include "clock.h"
#include "error.h"

#define SILENCE_PATIENCE 5 /* seconds */

struct post {
	struct load load;
	uint16_t port;
	bool listening; /* it has been, at some time */
	uint64_t bytes;
	double heard;
};

static void check_silence(struct post *post, const struct flows_sample *sample)
{
	const uint64_t bytes = sample->received + sample->acked;

	if (!post->listening)
		notice("listening on port %u", post->port);
	post->listening = true;
	if (!sample->connections || bytes != post->bytes)
		post->heard = sample->time;
	post->bytes = bytes;
	if (sample->time - post->heard > SILENCE_PATIENCE) {
		notice("port %u: dropped a client that fell silent",
		       post->port);
		load_stop(&post->load);
	}
}

static int take_report(struct post *post)
{
	struct load_report report;

	load_read(&post->load, &report);
	if (report.event == LOAD_SAMPLE)
		check_silence(post, &report.sample);
	else if (report.event == LOAD_DONE)
		notice("port %u: a test ended", post->port);
	else if (report.event == LOAD_CANNOT_LISTEN)
		return error_set(
			"cannot listen on port %u (%s): choose another with --port",
			post->port, report.reason);
	else
		notice("port %u: a test failed: %s", post->port, report.reason);
	return 0;
}

static int serve_once(const char *address, struct post *posts,
		      unsigned int count)
{
	struct pollfd fds[PORT_RANGE_MAX];

	for (unsigned int i = 0; i < count; i++) {
		if (!posts[i].load.pid) {
			if (load_start_server(&posts[i].load, address,
					      posts[i].port))
				return -1;
			posts[i].heard = clock_now();
		}
		fds[i] = (struct pollfd){ .fd = posts[i].load.fd,
					  .events = POLLIN };
	}
	if (interrupt_poll(fds, count, 1) < 0)
		return -1;
	for (unsigned int i = 0; i < count; i++)
		if (fds[i].revents && take_report(&posts[i]))
			return -1;
	return 0;
}

int serve(const char *address, const struct port_range *ports)
{
	const unsigned int count = ports->last - ports->first + 1U;
	struct post posts[PORT_RANGE_MAX] = { 0 };

	for (unsigned int i = 0; i < count; i++)
		posts[i].port = ports->first + i;
	while (!serve_once(address, posts, count))
		;
	for (unsigned int i = 0; i < count; i++)
		load_stop(&posts[i].load);
	return interrupt_seen() ? 0 : -1;
}
