/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_TC_PRINT_H
#define ROSTICK_TC_PRINT_H

#include "tc/tc.h"

#pragma GCC visibility push(hidden)

extern const char *const thinning_names[3];

int rostick_print_options(const struct qdisc_util *util, FILE *out,
			  struct rtattr *options);
int rostick_print_class(const struct qdisc_util *util, FILE *out,
			struct rtattr *options);
int rostick_print_xstats(const struct qdisc_util *util, FILE *out,
			 struct rtattr *xstats);

#pragma GCC visibility pop

#endif
