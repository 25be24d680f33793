/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_RATE_H
#define ROSTICK_CONFIG_RATE_H

#include <stdint.h>

/* Rates are in bits per second. */
#define RATE_MIN UINT64_C(64000)
#define RATE_MAX UINT64_C(100000000000)

/* Returned by value, so that rate_format(rate).text can be an argument. */
struct rate_text {
	char text[32];
};

/* A number and a unit, as people write them: "95mbit", "47,5 Mbit/s". */
int rate_parse(const char *text, uint64_t *rate);
/* For people, rounded: "47.5 Mbit/s". */
struct rate_text rate_format(uint64_t rate);
/* The same, but 0 is "no limit". */
struct rate_text rate_format_limit(uint64_t rate);
/* For options and files, exact: "47500kbit". */
struct rate_text rate_format_exact(uint64_t rate);

#endif
