/* SPDX-License-Identifier: GPL-2.0 */
/* What setup says when it is done. */
#ifndef ROSTICK_REPORT_SUMMARY_H
#define ROSTICK_REPORT_SUMMARY_H

#include "router/router.h"

/* If @planned, the router as it would be. */
void summary_print(FILE *out, const struct router *router, bool planned);
void summary_print_switch_plan(FILE *out, const struct router *router);

#endif
