// SPDX-License-Identifier: GPL-2.0
/* The config file. */
#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct config config;

	if (config_parse(&config, "the config", (const char *)data, size))
		require_clear_error();
	else
		require_round_trip(&config);
	return 0;
}
