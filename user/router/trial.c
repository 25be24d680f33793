// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "clock.h"
#include "router/state.h"
#include "router/trial.h"
#include "textfile.h"

/* "DEADLINE OUTCOME". It is written last and removed first. */
#define TRIAL "trial"
#define BEFORE "before.conf"

struct trial trial_read(void)
{
	char *text = textfile_read(state_path(TRIAL).text, 64, NULL);
	struct trial trial = { 0 };

	if (text) {
		char *rest;

		trial.pending = true;
		trial.deadline = strtod(text, &rest);
		trial.outcome = strtoul(rest, NULL, 10);
	}
	free(text);
	return trial;
}

int trial_write(const struct trial *trial)
{
	char text[64];
	const int size = snprintf(text, sizeof(text), "%.3f %d\n",
				  trial->deadline, trial->outcome);

	if (trial->pending)
		return textfile_write(state_path(TRIAL).text, text, size, 0644);
	trial_end();
	return 0;
}

int trial_begin(const struct config *before, uint32_t seconds,
		enum trial_outcome outcome)
{
	const struct trial trial = { true, outcome, clock_now() + seconds };

	if (!trial_read().pending && state_write_config(BEFORE, before))
		return -1;
	return trial_write(&trial);
}

int trial_read_before(struct config *config)
{
	return state_read_config(BEFORE, config);
}

void trial_end(void)
{
	unlink(state_path(TRIAL).text);
	unlink(state_path(BEFORE).text);
}
