// SPDX-License-Identifier: GPL-2.0
/*
 * instructions [--profile] COMMAND...
 *
 * Counts what CPU 0 executes while COMMAND runs, in any process or in the
 * kernel, and prints instructions=N. With --profile it samples instead, and
 * prints "INSTRUCTIONS FUNCTION" lines. Code that runs with interrupts off is
 * then charged to the function that turns them back on, or to idleness. The
 * samples go by the clock, on which QEMU takes a nanosecond an instruction,
 * because its counter overflows late.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PERIOD 50021 /* a prime, so as not to keep step with the load */
#define RING_BYTES (8 << 20)
#define MAX_SYMBOLS 400000

struct sample {
	struct perf_event_header header;
	uint64_t address;
};

struct symbol {
	uint64_t address, hits;
	char name[64];
};

static struct symbol symbols[MAX_SYMBOLS] = { { .name = "(user)" } };
static size_t symbol_count = 1;

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static int read_symbols(void)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char line[1024], *rest;

	if (!file)
		return -1;
	while (symbol_count < MAX_SYMBOLS && fgets(line, sizeof(line), file)) {
		struct symbol *symbol = &symbols[symbol_count];

		symbol->address = strtoull(line, &rest, 16);
		if ((rest[1] != 't' && rest[1] != 'T') || rest[3] == '$')
			continue;
		rest[strcspn(rest, "\n")] = '\0';
		strncpy(symbol->name, rest + 3, sizeof(symbol->name) - 1);
		symbol_count++;
	}
	fclose(file);
	qsort(symbols, symbol_count, sizeof(*symbols), by_address);
	return 0;
}

static struct symbol *symbol_at(uint64_t address)
{
	size_t low = 0, high = symbol_count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle;
		else
			high = middle;
	}
	return &symbols[low];
}

/* Nothing is consumed while the command runs, so the ring never wraps. */
static void print_profile(const struct perf_event_mmap_page *ring)
{
	const char *data = (const char *)ring + ring->data_offset;

	for (uint64_t offset = 0; offset < ring->data_head;) {
		const struct sample *sample = (const void *)(data + offset);

		if (sample->header.type == PERF_RECORD_SAMPLE)
			symbol_at(sample->address)->hits++;
		else if (sample->header.type == PERF_RECORD_THROTTLE)
			warnx("the kernel throttled the sampling");
		offset += sample->header.size;
	}
	for (size_t i = 0; i < symbol_count; i++) {
		if (symbols[i].hits)
			printf("%" PRIu64 " %s\n", symbols[i].hits * PERIOD,
			       symbols[i].name);
	}
}

static bool run_counted(int counter, char **command)
{
	int status = -1;
	pid_t child;

	ioctl(counter, PERF_EVENT_IOC_ENABLE, 0);
	child = fork();
	if (!child) {
		execvp(command[0], command);
		warn("%s", command[0]);
		_exit(127);
	}
	if (child > 0)
		waitpid(child, &status, 0);
	ioctl(counter, PERF_EVENT_IOC_DISABLE, 0);
	return !status;
}

int main(int argc, char **argv)
{
	bool profile = argc > 1 && !strcmp(argv[1], "--profile");
	struct perf_event_attr event = {
		.type = profile ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.size = sizeof(event),
		.config = profile ? PERF_COUNT_SW_CPU_CLOCK :
				    PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = profile ? PERIOD : 0,
		.sample_type = PERF_SAMPLE_IP,
		.disabled = 1,
	};
	void *ring = NULL;
	uint64_t count;
	int counter;

	if (argc < 2 + profile)
		errx(2, "usage: instructions [--profile] COMMAND...");
	counter = (int)syscall(SYS_perf_event_open, &event, -1, 0, -1,
			       PERF_FLAG_FD_CLOEXEC);
	if (counter < 0)
		err(1, "cannot count instructions (QEMU needs -icount)");
	if (profile)
		ring = mmap(NULL, RING_BYTES + getpagesize(),
			    PROT_READ | PROT_WRITE, MAP_SHARED, counter, 0);
	if (ring == MAP_FAILED)
		err(1, "cannot map the samples");
	if (!run_counted(counter, argv + 1 + profile))
		return 1;
	if (profile) {
		if (read_symbols())
			err(1, "cannot read the kernel's symbols");
		print_profile(ring);
		return 0;
	}
	if (read(counter, &count, sizeof(count)) != sizeof(count))
		err(1, "cannot read the counter");
	printf("instructions=%" PRIu64 "\n", count);
	return 0;
}
