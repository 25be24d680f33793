// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "array.h"
#include "bloat/interrupt.h"
#include "bloat/json.h"
#include "bloat/meter.h"
#include "bloat/page.h"
#include "bloat/screen.h"
#include "bloat/serve.h"
#include "bloat/table.h"
#include "cmd/cmd.h"
#include "config/number.h"
#include "error.h"

#define SECONDS_DEFAULT 10
#define SECONDS_MIN 2
#define SECONDS_MAX 600

static const char help[] =
	"usage: rostick bloat [test] HOST [OPTION...]\n"
	"       rostick bloat compare RUN.json... [--html FILE]\n"
	"       rostick bloat serve [--port N[-M]] [--bind ADDRESS]\n"
	"\n"
	"Measures how much delay a busy line adds. HOST runs 'iperf3 -s' or\n"
	"'rostick bloat serve', somewhere beyond the line.\n"
	"\n"
	"  --port N[-M]        The server's port, or a range to try (5201)\n"
	"  --time S            Seconds for each of the three loaded phases (10)\n"
	"  --streams N         TCP streams each way (4)\n"
	"  -4, -6              Use only IPv4, or only IPv6\n"
	"  --link NAME         The kind of line, for the suggested rates\n"
	"  --label TEXT        A name for this run in pages and comparisons\n"
	"  --json              Print the result as JSON, which 'compare' reads\n"
	"  --html FILE         Also write a page with plots\n"
	"  --fail-below GRADE  Exit with 1 if worse than A+, A, B, C or D\n";

static const struct option long_options[] = {
	{ "port", required_argument, NULL, 'p' },
	{ "time", required_argument, NULL, 't' },
	{ "streams", required_argument, NULL, 's' },
	{ "ipv4", no_argument, NULL, '4' },
	{ "ipv6", no_argument, NULL, '6' },
	{ "link", required_argument, NULL, 'k' },
	{ "label", required_argument, NULL, 'l' },
	{ "json", no_argument, NULL, 'j' },
	{ "html", required_argument, NULL, 'w' },
	{ "fail-below", required_argument, NULL, 'f' },
	{ "bind", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct request {
	struct meter_options meter;
	struct framing framing;
	uint32_t seconds;
	enum grade worst_allowed;
	const char *label;
	const char *html;
	const char *bind;
	bool json;
	bool help;
	char **operands;
	size_t operand_count;
};

struct action {
	const char *name;
	const char *options; /* the codes of those that it takes */
	int (*run)(const struct request *request);
};

static int usage_error(const char *problem)
{
	error_record("%s; see 'rostick bloat --help'", problem);
	return EXIT_USAGE;
}

static int report(const struct request *request, const struct run *run)
{
	struct verdict verdict;

	verdict_reach(run, &request->framing, &verdict);
	if (!request->json)
		screen_show_run(run, &verdict);
	else if (run_write_json(stdout, run, &verdict))
		return -1;
	fflush(stdout);
	if (request->html && page_write_run(request->html, run, &verdict))
		return -1;
	if (verdict.grade > request->worst_allowed)
		return error_set("the grade, %s, is below %s",
				 grade_name(verdict.grade),
				 grade_name(request->worst_allowed));
	return 0;
}

static int run_test(const struct request *request)
{
	struct meter_options options = request->meter;
	struct run run = { 0 };
	int result;

	if (request->operand_count != 1)
		return usage_error("name one host that runs 'iperf3 -s'");
	options.server.host = request->operands[0];
	run_set_text(run.label, sizeof(run.label), request->label);
	interrupt_catch();
	result = request->html ? page_check_path(request->html) : 0;
	if (!result)
		result = meter_run(&options, request->seconds, &run);
	if (!result)
		result = report(request, &run);
	else if (request->json)
		run_write_json_error(stdout, &run, error_text());
	run_free(&run);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_compare(const struct request *request)
{
	const size_t count = request->operand_count;
	struct run runs[COMPARE_RUNS_MAX] = { 0 };
	int result = 0;

	if (!count)
		return usage_error(
			"name the files that 'rostick bloat test --json' wrote");
	if (count > COMPARE_RUNS_MAX) {
		error_record("%zu runs are too many: compare at most %d", count,
			     COMPARE_RUNS_MAX);
		return EXIT_USAGE;
	}
	for (size_t i = 0; !result && i < count; i++)
		result = run_read_json(request->operands[i], &runs[i]);
	if (!result && request->html)
		result = page_write_comparison(request->html, runs, count);
	if (!result)
		screen_show_comparison(runs, count);
	for (size_t i = 0; i < count; i++)
		run_free(&runs[i]);
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_serve(const struct request *request)
{
	if (request->operand_count)
		return usage_error("'serve' takes only options");
	interrupt_catch();
	return serve(request->bind, &request->meter.server.ports) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}

static const struct action actions[] = {
	{ "test", "pts46kljwfh", run_test },
	{ "compare", "wh", run_compare },
	{ "serve", "pbh", run_serve },
};

static int take_option(struct request *request, int code, const char *value)
{
	union endpoint address;

	switch (code) {
	case 'p':
		return port_range_parse(value, &request->meter.server.ports);
	case 't':
		return number_parse(value, "a time in seconds", SECONDS_MIN,
				    SECONDS_MAX, &request->seconds);
	case 's':
		return number_parse(value, "a number of streams", 1,
				    METER_STREAMS_MAX, &request->meter.streams);
	case 'k':
		return framing_parse(value, &request->framing);
	case 'f':
		return grade_parse(value, &request->worst_allowed);
	case '4':
	case '6':
		request->meter.server.family = code == '4' ? AF_INET : AF_INET6;
		return 0;
	case 'l':
		request->label = value;
		if (strlen(value) >= RUN_TEXT_SIZE)
			return error_set(
				"the label is too long: use at most %d bytes",
				RUN_TEXT_SIZE - 1);
		return 0;
	case 'b':
		request->bind = value;
		if (!endpoint_parse(value, &address))
			return error_set("'%s' is not an IPv4 or IPv6 address",
					 value);
		return 0;
	case 'w':
		request->html = value;
		return 0;
	case 'j':
		request->json = true;
		return 0;
	default:
		request->help = true;
		return 0;
	}
}

static const char *option_name(int code)
{
	const struct option *option = long_options;

	while (option->name && option->val != code)
		option++;
	return option->name;
}

static int parse(const struct action *action, int argc, char **argv,
		 struct request *request)
{
	int code;

	while ((code = cmd_next_option(argc, argv, "bloat", ":46h",
				       long_options))) {
		if (code < 0)
			return -1;
		if (!strchr(action->options, code))
			return error_set(
				"--%s is not an option of '%s'; see 'rostick bloat --help'",
				option_name(code), action->name);
		if (take_option(request, code, optarg))
			return -1;
	}
	request->operands = argv + optind;
	request->operand_count = argc - optind;
	return 0;
}

int cmd_bloat(int argc, char **argv)
{
	struct request request = {
		.meter = { .server.ports = { IPERF_PORT, IPERF_PORT },
			   .streams = METER_STREAMS },
		.framing = framing_default,
		.seconds = SECONDS_DEFAULT,
		.worst_allowed = GRADE_F,
		.label = "",
	};
	const struct action *action = &actions[0];
	int skipped = 0;

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(argv[1], actions[i].name)) {
			action = &actions[i];
			skipped = 1;
		}
	}
	if (parse(action, argc - skipped, argv + skipped, &request))
		return EXIT_USAGE;
	if (!request.help)
		return action->run(&request);
	fputs(help, stdout);
	return EXIT_SUCCESS;
}
