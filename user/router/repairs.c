// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "clock.h"
#include "router/repairs.h"
#include "router/state.h"
#include "textfile.h"

/* "COUNT TIME-OF-THE-LAST" */
#define REPAIRS "repairs"
#define FORGOTTEN_AFTER_SECONDS 600

unsigned int repairs_recent(void)
{
	char *text = textfile_read(state_path(REPAIRS).text, 64, NULL), *rest;
	unsigned int count = text ? strtoul(text, &rest, 10) : 0;

	if (count && clock_now() - strtod(rest, NULL) > FORGOTTEN_AFTER_SECONDS)
		count = 0;
	free(text);
	return count;
}

void repairs_add(void)
{
	char text[64];
	const int size = snprintf(text, sizeof(text), "%u %.0f\n",
				  repairs_recent() + 1, clock_now());

	textfile_write(state_path(REPAIRS).text, text, size, 0644);
}
