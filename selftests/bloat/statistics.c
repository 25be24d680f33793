// SPDX-License-Identifier: GPL-2.0
#include <kselftest_harness.h>
#include <math.h>

#include "array.h"
#include "bloat/verdict.h"

#define EXPECT_NEAR(wanted, got) \
	EXPECT_EQ(llround((wanted)*1e6), llround((got)*1e6))

/* One value a second, from time 0. */
static struct series series_of(const double *values, size_t count)
{
	struct series series = { 0 };

	for (size_t i = 0; i < count; i++)
		series_add(&series, (double)i, values[i]);
	return series;
}

TEST(percentiles_of_a_shuffled_range)
{
	struct series series = { 0 };
	struct summary summary;

	/* 0 to 1000, since 389 and 1001 share no factor. */
	for (int i = 0; i <= 1000; i++)
		series_add(&series, i, i * 389 % 1001);
	summary = series_summary(&series);
	EXPECT_NEAR(0, summary.min);
	EXPECT_NEAR(500, summary.mean);
	EXPECT_NEAR(500, summary.p50);
	EXPECT_NEAR(950, summary.p95);
	EXPECT_NEAR(990, summary.p99);
	EXPECT_NEAR(1000, summary.max);
}

TEST(lost_probes_count_only_as_loss)
{
	const double values[] = { 40, NAN, 10, 20, NAN, NAN, 100, NAN };
	const struct series series = series_of(values, ARRAY_SIZE(values));
	const struct summary summary = series_summary(&series);

	EXPECT_NEAR(50, series_unknown_percent(&series));
	EXPECT_NEAR(42.5, summary.mean);
	EXPECT_NEAR(30, summary.p50);
	EXPECT_NEAR(91, summary.p95);
	EXPECT_NEAR((30 + 10 + 80) / 3.0, series_jitter(&series));
}

TEST(too_few_samples_give_no_figure)
{
	const double values[] = { NAN, 7 };
	const struct series lost = series_of(values, 1),
			    one = series_of(values, 2), none = { 0 };

	EXPECT_TRUE(isnan(series_summary(&lost).p50));
	EXPECT_NEAR(100, series_unknown_percent(&lost));
	EXPECT_TRUE(isnan(series_unknown_percent(&none)));
	EXPECT_NEAR(7, series_summary(&one).p99);
	EXPECT_TRUE(isnan(series_jitter(&one)));
}

TEST(a_phase_is_its_window_less_the_idle_median)
{
	const double values[] = { 20, 21, 90, 999, 121, 141, 999 };
	struct run run = {
		.phases = { { .from = 0, .until = 3 },
			    { .start = 3, .from = 4, .until = 6 } },
		.traces[TRACE_RTT] = series_of(values, ARRAY_SIZE(values)),
	};

	run_summarise(&run, &run.phases[PHASE_IDLE]);
	run_summarise(&run, &run.phases[PHASE_DOWNLOAD]);
	EXPECT_NEAR(100, run_added(&run, &run.phases[PHASE_DOWNLOAD]).min);
	EXPECT_NEAR(110, run_added(&run, &run.phases[PHASE_DOWNLOAD]).mean);
	EXPECT_NEAR(120, run_added(&run, &run.phases[PHASE_DOWNLOAD]).max);
}

TEST(grade_bands)
{
	static const double edges[] = { 5, 30, 60, 200, 400 };
	static const char *const names[] = { "A+", "A", "B", "C", "D", "F" };

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++) {
		EXPECT_STREQ(names[i], grade_name(grade_for(edges[i] - 0.01)));
		EXPECT_STREQ(names[i + 1], grade_name(grade_for(edges[i])));
	}
	EXPECT_STREQ("A+", grade_name(grade_for(-1)));
	EXPECT_STREQ("F", grade_name(grade_for(NAN)));
}

TEST(the_grade_is_for_the_worse_direction_and_not_for_both)
{
	struct run run = { .phases = {
				   [PHASE_IDLE].rtt.p50 = 20,
				   [PHASE_DOWNLOAD].rtt.mean = 22,
				   [PHASE_UPLOAD] = { .rtt.mean = 60,
						      .hop_rtt.mean = 20 },
				   [PHASE_BOTH].rtt.mean = 900,
			   } };
	struct verdict verdict;

	verdict_reach(&run, &framing_default, &verdict);
	EXPECT_EQ(GRADE_B, verdict.grade);
	EXPECT_EQ(PLACE_BOTH, verdict.place);
	EXPECT_STREQ("Uploading adds 40 ms of delay.", verdict.headline);
}

TEST(rates_count_headers_and_framing)
{
	const struct run v4 = { .address = "192.0.2.1", .mss = 1448 };
	const struct run v6 = { .address = "2001:db8::1", .mss = 1428 };
	struct framing adsl;

	ASSERT_EQ(0, framing_parse("adsl", &adsl));
	EXPECT_NEAR(1544, run_line_rate(&v4, &framing_default, 1448) / 1e6);
	EXPECT_NEAR(1544, run_line_rate(&v6, &framing_default, 1428) / 1e6);
	EXPECT_NEAR(33 * 53, run_line_rate(&v4, &adsl, 1448) / 1e6);
	EXPECT_EQ(47400000, round_rate(47499999));
	EXPECT_EQ(64000, round_rate(1));
}

TEST(outside_text_is_printable_utf8)
{
	static const char *const cases[][2] = {
		{ "é€", "é€" },
		{ "a\033[m\n", "a?[m?" },
		{ "\xc2\x9b", "??" },
		{ "\xc0\xaf", "??" },
		{ "\xed\xa0\x80", "???" },
		{ "\xe2\x82", "??" },
		{ "123456é", "123456" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char field[8];

		run_set_text(field, sizeof(field), cases[i][0]);
		EXPECT_STREQ(cases[i][1], field);
	}
}

TEST_HARNESS_MAIN
