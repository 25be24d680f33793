/* SPDX-License-Identifier: GPL-2.0 */
/* dhcpcd and pppd run "rostick" under these names, to say what they learnt. */
#ifndef ROSTICK_ROUTER_HELPER_HOOK_H
#define ROSTICK_ROUTER_HELPER_HOOK_H

#define HOOK_DHCPCD "dhcpcd-hook"
#define HOOK_PPP_UP "ip-up"
#define HOOK_PPP_DOWN "ip-down"

/* 1 if @name is not a hook's; else 0 or -1, as the hook went. */
int hook_run(const char *name);

#endif
