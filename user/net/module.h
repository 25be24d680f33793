/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_NET_MODULE_H
#define ROSTICK_NET_MODULE_H

#include <stdbool.h>

/* Load the module and what it needs, unless it is in the kernel already. */
int module_load(const char *name);
/* Whether the kernel has it, or module_load() would find it. */
bool module_available(const char *name);
/* Whether it is installed for the kernel whose modules are in @directory. */
bool module_installed(const char *name, const char *directory);

#endif
