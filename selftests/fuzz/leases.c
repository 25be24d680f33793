// SPDX-License-Identifier: GPL-2.0
/* A line of dnsmasq's lease file, in which any device may choose its name. */
#include "router/helper/leases.c"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *line = strndup((const char *)data, size);
	struct lease lease;

	require(line);
	if (parse(line, &lease))
		for (const char *at = lease.name; *at; at++)
			require(*at > ' ' && *at <= 'z' &&
				!strchr("\"\\<", *at));
	free(line);
	return 0;
}
