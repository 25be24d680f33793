// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "starve.h"

#define CONTROL "/proc/thread-self/fail-nth"

static int control;

void starve_begin(unsigned int nth)
{
	char text[16];

	control = control ?: open(CONTROL, O_RDWR | O_CLOEXEC);
	if (control < 0 ||
	    write(control, text, snprintf(text, sizeof(text), "%u", nth)) < 0)
		err(1, CONTROL);
}

bool starve_end(void)
{
	char left;

	if (pread(control, &left, 1, 0) != 1)
		err(1, CONTROL);
	starve_begin(0);
	return left == '0';
}
