// SPDX-License-Identifier: GPL-2.0
/*
 * The only file that uses libiperf.
 *
 * The library keeps its state in globals, may call exit(), and can wait for
 * ever on a silent peer. So each test gets a child process of its own, which
 * the caller may kill at any time and which dies with its parent. In the child
 * a second thread, which never enters the library, reports the sockets'
 * counters over a pipe. The library runs in text mode with its output thrown
 * away, because in JSON mode it reports a failed test as a success.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Newer headers warn unless told what their own build found. */
#define HAVE_STDATOMIC_H 1
#include <iperf_api.h>

#include "bloat/load.h"
#include "error.h"

#define REPORT_FD (STDERR_FILENO + 1)

/* A report is smaller than PIPE_BUF, so those of the two threads never mix. */
static void send_report(const struct load_report *report)
{
	if (write(REPORT_FD, report, sizeof(*report)) < 0)
		_exit(1);
}

static void *sample_forever(void *batched)
{
	struct load_report report = { .event = LOAD_SAMPLE };

	while (poll(NULL, 0, (int)(LOAD_SAMPLE_INTERVAL * 1e3)) >= 0 ||
	       errno == EINTR) {
		flows_sample(&report.sample, *(const bool *)batched);
		send_report(&report);
	}
	return NULL;
}

static enum load_event failure_event(void)
{
	if (i_errno == IEACCESSDENIED)
		return LOAD_BUSY;
	return i_errno == IELISTEN ? LOAD_CANNOT_LISTEN : LOAD_FAILED;
}

static _Noreturn void finish_child(int result)
{
	struct load_report report = { .event = LOAD_DONE };

	if (result < 0) {
		report.event = failure_event();
		snprintf(report.reason, sizeof(report.reason), "%s",
			 i_errno == IELISTEN ? strerror(errno) :
					       iperf_strerror(i_errno));
	}
	send_report(&report);
	_exit(0);
}

static void isolate_child(pid_t parent, int report_fd)
{
	const int null = open("/dev/null", O_RDWR);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent || null < 0)
		_exit(1);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN); /* Ctrl-C is for the parent to act on */
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	dup2(null, STDIN_FILENO);
	dup2(report_fd, REPORT_FD);
	closefrom(REPORT_FD + 1);
}

/* Returns as fork() does. */
static pid_t fork_child(struct load *load)
{
	const pid_t parent = getpid();
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return error_errno("cannot start the load");
	pid = fork();
	if (!pid) {
		isolate_child(parent, ends[1]);
		return 0;
	}
	if (pid < 0) {
		error_record_errno("cannot start the load");
		close(ends[0]);
	} else {
		*load = (struct load){ .pid = pid, .fd = ends[0] };
	}
	close(ends[1]);
	return pid;
}

static struct iperf_test *new_test(char role, uint16_t port)
{
	struct iperf_test *test = iperf_new_test();
	static bool batched;
	pthread_t sampler;

	/* A server reports what it has read to its clients, so it must not read late. */
	batched = role == 'c';
	if (!test || iperf_defaults(test) < 0)
		finish_child(-1);
	if (pthread_create(&sampler, NULL, sample_forever, &batched))
		_exit(1);
	iperf_set_test_role(test, role);
	iperf_set_test_server_port(test, port);
	return test;
}

int load_start_client(struct load *load, const struct load_request *request)
{
	const pid_t pid = fork_child(load);
	char text[ENDPOINT_TEXT_SIZE];
	struct iperf_test *test;

	if (pid)
		return pid < 0 ? -1 : 0;

	test = new_test('c', request->port);
	iperf_set_test_server_hostname(test,
				       endpoint_format(&request->server, text));
	if (request->source.any.sa_family == request->server.any.sa_family)
		iperf_set_test_bind_address(
			test, endpoint_format(&request->source, text));
	iperf_set_test_duration(test, (int)request->seconds);
	iperf_set_test_num_streams(test, (int)request->streams);
	if (request->down && request->up)
		iperf_set_test_bidirectional(test, 1);
	else
		iperf_set_test_reverse(test, request->down);
	finish_child(iperf_run_client(test));
}

int load_start_server(struct load *load, const char *address, uint16_t port)
{
	const pid_t pid = fork_child(load);
	struct iperf_test *test;

	if (pid)
		return pid < 0 ? -1 : 0;

	test = new_test('s', port);
	if (address)
		iperf_set_test_bind_address(test, address);
	finish_child(iperf_run_server(test));
}

void load_read(struct load *load, struct load_report *report)
{
	if (TEMP_FAILURE_RETRY(read(load->fd, report, sizeof(*report))) !=
	    sizeof(*report))
		*report = (struct load_report){ LOAD_FAILED,
						.reason = "libiperf gave up" };
	if (report->event != LOAD_SAMPLE)
		load_stop(load);
}

void load_stop(struct load *load)
{
	if (!load->pid)
		return;
	kill(load->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(load->pid, NULL, 0));
	close(load->fd);
	*load = (struct load){ 0 };
}
