/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_SETTING_H
#define ROSTICK_CONFIG_SETTING_H

#include "config/value.h"

/* Which struct holds a setting, and so which section of the file. */
enum scope {
	SCOPE_TOP,
	SCOPE_WAN,
	SCOPE_LAN,
	SCOPE_HOST,
	SCOPE_BOND,
	SCOPE_COUNT
};

extern const char *const scope_names[SCOPE_COUNT];

/* @object is a struct config, wan_config and so on, to suit @scope. */
int setting_apply(enum scope scope, void *object, const char *key,
		  const char *text);
/* Each setting that was given, as a line of the file. */
void settings_write(FILE *out, enum scope scope, const void *object);

#endif
