// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "router/state.h"
#include "router/sysctl.h"
#include "textfile.h"

/* A "NAME VALUE" line for each setting, as it was before its first change. */
#define MEMORY "sysctls"
#define MEMORY_MAX (1 << 20)
#define FORWARD4 "ipv4/ip_forward"
#define FORWARD6 "ipv6/conf/all/forwarding"
#define ABSENT (-1)

struct name {
	char text[96];
};

static struct name per_link(const char *family, const char *link,
			    const char *setting)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), "%s/conf/%s/%s", family, link,
		 setting);
	return name;
}

static int open_setting(const char *name, int flags)
{
	char path[160];

	snprintf(path, sizeof(path), "/proc/sys/net/%s", name);
	return open(path, flags | O_CLOEXEC);
}

static long get(const char *name)
{
	const int fd = open_setting(name, O_RDONLY);
	char text[32] = "";
	ssize_t size;

	if (fd < 0)
		return ABSENT;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	return size > 0 ? strtol(text, NULL, 10) : ABSENT;
}

static int put(const char *name, long value)
{
	const int fd = open_setting(name, O_WRONLY);
	char text[32];
	const int size = snprintf(text, sizeof(text), "%ld\n", value);
	const int err = fd < 0 || write(fd, text, size) != size ?
				error_set("%s", strerror(errno)) :
				0;

	if (fd >= 0)
		close(fd);
	return err;
}

static int remember(const char *name)
{
	const struct path path = state_path(MEMORY);
	char *known = textfile_read(path.text, MEMORY_MAX, NULL), *text = NULL;
	const long value = get(name);
	char key[sizeof(struct name) + 2];
	int err = 0;

	snprintf(key, sizeof(key), "\n%s ", name);
	if (!known && errno != ENOENT)
		return -1;
	if (value != ABSENT && !(known && strstr(known, key))) {
		const int size =
			asprintf(&text, "%s%s%ld", known ?: "", key, value);

		err = size < 0 ? error_set("out of memory") :
				 textfile_write(path.text, text, size, 0644);
	}
	free(known);
	free(text);
	return err;
}

static int ensure(struct plan *plan, const char *name, long value)
{
	const long now = get(name);

	if (now == ABSENT || now == value)
		return 0;
	return plan_do(plan, remember(name) ?: put(name, value),
		       "set net/%s to %ld", name, value);
}

/* Turning forwarding on or off overwrites each link's own choice. */
static int remember_forwarding(const struct router *router, const char *family,
			       const char *name)
{
	if (remember(name) ||
	    remember(per_link(family, "all", "accept_redirects").text))
		return -1;
	for_each_item(link, &router->links)
		if (!link->ours &&
		    get(per_link(family, link->name, "forwarding").text) > 0 &&
		    remember(per_link(family, link->name, "forwarding").text))
			return -1;
	return 0;
}

static int start_forwarding(struct plan *plan, const struct router *router,
			    const char *family, const char *name)
{
	if (get(name))
		return 0;
	return plan_do(
		plan, remember_forwarding(router, family, name) ?: put(name, 1),
		"turn on %s forwarding", family);
}

/* Forwarding would end the IPv6 of a link that learns its route from a router. */
static int keep_advertised_routes(struct plan *plan,
				  const struct router *router)
{
	for_each_item(link, &router->links) {
		const struct name name =
			per_link("ipv6", link->name, "accept_ra");

		if (link->ethernet && !link->ours &&
		    !router_uses(router, link) && get(name.text) == 1 &&
		    ensure(plan, name.text, 2))
			return -1;
	}
	return 0;
}

/* dhcpcd changes these, and does not change them back. */
static int remember_what_dhcpcd_sets(const struct device *device)
{
	static const char *const settings[][2] = {
		{ "ipv4", "promote_secondaries" },
		{ "ipv6", "accept_ra" },
		{ "ipv6", "addr_gen_mode" },
		{ "ipv6", "autoconf" },
	};

	for (size_t i = 0;
	     device->link && !device->link->ours && i < ARRAY_SIZE(settings);
	     i++)
		if (remember(per_link(settings[i][0], device->name,
				      settings[i][1])
				     .text))
			return -1;
	return 0;
}

static int prepare_links(struct plan *plan, const struct router *router)
{
	for_each_item(uplink, &router->uplinks) {
		/* A strict check would drop whatever comes in by a second line. */
		if (router->uplinks.count > 1 &&
		    ensure(plan,
			   per_link("ipv4", uplink->routed.name, "rp_filter")
				   .text,
			   2))
			return -1;
		if (plan->mode != PLAN_DRY &&
		    remember_what_dhcpcd_sets(&uplink->vlan))
			return -1;
	}
	for_each_item(lan, &router->lans)
		if (plan->mode != PLAN_DRY &&
		    remember_what_dhcpcd_sets(&lan->vlan))
			return -1;
	return 0;
}

int sysctl_converge(struct plan *plan, const struct router *router)
{
	if (!router_routes(router))
		return 0;
	if (!get(FORWARD6) && keep_advertised_routes(plan, router))
		return -1;
	return start_forwarding(plan, router, "ipv4", FORWARD4)		?:
		       start_forwarding(plan, router, "ipv6", FORWARD6) ?:
		       prepare_links(plan, router);
}

static int restore_lines(struct plan *plan, const char *lines)
{
	struct name name;
	char number[24];
	int used;

	for (; sscanf(lines, "%95s %23s%n", name.text, number, &used) == 2;
	     lines += used) {
		const long now = get(name.text),
			   before = strtol(number, NULL, 10);

		if (now != ABSENT && now != before &&
		    plan_do(plan, put(name.text, before),
			    "set net/%s back to %ld", name.text, before))
			return -1;
	}
	return 0;
}

int sysctl_restore(struct plan *plan, const struct router *router)
{
	const struct path path = state_path(MEMORY);
	char *lines;
	int err;

	if (router_routes(router) || !state_has(MEMORY))
		return 0;
	lines = textfile_read(path.text, MEMORY_MAX, NULL);
	err = lines ? restore_lines(plan, lines) : -1;
	free(lines);
	if (!err && plan->mode != PLAN_DRY)
		unlink(path.text);
	return err;
}

bool sysctl_forwards_ipv4(void)
{
	return get(FORWARD4) > 0;
}

bool sysctl_allows_ipv6(void)
{
	return !get("ipv6/conf/default/disable_ipv6");
}
