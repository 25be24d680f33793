/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_JSON_H
#define ROSTICK_BLOAT_JSON_H

#include <stdio.h>

#include "bloat/verdict.h"

int run_write_json(FILE *out, const struct run *run,
		   const struct verdict *verdict);
void run_write_json_error(FILE *out, const struct run *run, const char *error);

/* Call run_free() even if this fails. A run without a label is named after its file. */
int run_read_json(const char *path, struct run *run);

#endif
