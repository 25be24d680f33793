// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "net/module.h"
#include "net/shaper.h"
#include "report/advice.h"
#include "router/repairs.h"
#include "router/saved.h"
#include "textfile.h"

#define KERNELS "/lib/modules"
#define REPAIRS_IN_A_FIGHT 3

/* Only the policy is read, so no remedy that adds a rule would clear this. */
static void on_forward_drop(const char *family, const char *table,
			    const char *chain, void *arg)
{
	advise(arg, ADVICE_PROBLEM,
	       "the chain %s of the table %s %s drops forwarded packets by its policy, whatever rostick allows\n"
	       "run \"nft chain %s %s %s '{ policy accept; }'\"; to make that last, set \"ip-forward-no-drop\" for Docker, or run 'ufw default allow routed' for ufw",
	       chain, family, table, family, table, chain);
}

void advise_on_forward_drops(const struct adviser *adviser)
{
	if (router_routes(adviser->router))
		nft_find_forward_drops(on_forward_drop, (void *)adviser);
}

static bool file_says(const char *directory, int index, const char *text)
{
	char path[64], *content;
	bool found;

	snprintf(path, sizeof(path), "%s/%d", directory, index);
	content = textfile_read(path, 1 << 16, NULL);
	found = content && strstr(content, text);
	free(content);
	return found;
}

static void advise_on_meddling(const struct adviser *adviser,
			       enum advice_weight weight, const char *sign,
			       const char *where)
{
	advise(adviser, weight,
	       "%s %s, most likely the work of a network manager\n"
	       "list rostick's VLANs under unmanaged-devices for NetworkManager, or give them Unmanaged=yes for systemd-networkd",
	       sign, where);
}

static void advise_on_managers(const struct adviser *adviser)
{
	const struct router *router = adviser->router;

	if (repairs_recent() >= REPAIRS_IN_A_FIGHT)
		advise_on_meddling(adviser, ADVICE_PROBLEM,
				   "something keeps undoing",
				   "rostick's VLANs or addresses");
	for_each_item(link, &router->links)
		if (link->ours && link->vlan &&
		    file_says("/run/systemd/netif/links", link->index,
			      "ADMIN_STATE=configur"))
			advise_on_meddling(
				adviser, ADVICE_PROBLEM,
				"systemd-networkd has a configuration for",
				link->name);
	for_each_item(found, &router->addresses) {
		const struct link *link = link_at(&router->links, found->link);

		if (link && link->ours && strcmp(link->alias, ALIAS_WAN) != 0 &&
		    !found->ours && found->address.family == AF_INET)
			advise_on_meddling(
				adviser, ADVICE_WARNING,
				"an address that is not rostick's is on",
				link->name);
	}
}

/* Removing a kernel can leave its directory behind, but not its modules. */
static int is_kernel(const struct dirent *entry)
{
	char path[512];

	snprintf(path, sizeof(path), KERNELS "/%s/kernel", entry->d_name);
	return entry->d_name[0] != '.' && !access(path, F_OK);
}

static void advise_on_next_kernel(const struct adviser *adviser)
{
	struct dirent **kernels = NULL;
	const int count = scandir(KERNELS, &kernels, is_kernel, versionsort);
	const enum shaper_kind shaper = adviser->router->config->shaper;

	if (count > 0 && shaper != SHAPER_CAKE && shaper != SHAPER_HTB) {
		const char *newest = kernels[count - 1]->d_name;
		char path[512];

		snprintf(path, sizeof(path), KERNELS "/%s", newest);
		if (!module_installed(SHAPER_MODULE, path))
			advise(adviser, ADVICE_WARNING,
			       "the newest installed kernel, %s, has no " SHAPER_MODULE
			       " module\n"
			       "install linux-headers-%s, and run 'dkms autoinstall -k %s'",
			       newest, newest, newest);
	}
	for (int i = 0; i < count; i++)
		free(kernels[i]);
	free(kernels);
}

static void advise_on_adopted(const struct adviser *adviser,
			      const struct device *device, uint16_t vlan)
{
	if (vlan != VLAN_UNTAGGED && device->link && !device->link->ours)
		advise(adviser, ADVICE_WARNING,
		       "something else made %s, but at boot rostick will make that VLAN first\n"
		       "take it out of the other program's config, or use --shape-only",
		       device->name);
}

/* The daemon starts before any other program has made a VLAN or set an address. */
void advise_on_next_boot(const struct adviser *adviser)
{
	const struct router *router = adviser->router;

	if (!router_routes(router) || access(CONFIG_PATH, F_OK))
		return;
	for_each_item(uplink, &router->uplinks)
		advise_on_adopted(adviser, &uplink->vlan, uplink->config->vlan);
	for_each_item(lan, &router->lans) {
		advise_on_adopted(adviser, &lan->vlan, lan->config->vlan);
		if (lan->config->vlan == VLAN_UNTAGGED &&
		    !lan->config->address.v4.family)
			advise(adviser, ADVICE_WARNING,
			       "the untagged LAN may get another address at boot\nadd 'address = %s' to its section",
			       address_format_with_length(&lan->address).text);
	}
}

void advise_on_machine(const struct adviser *adviser)
{
	static struct config saved;

	advise_on_managers(adviser);
	advise_on_next_kernel(adviser);
	advise_on_next_boot(adviser);
	if (!access(CONFIG_PATH, F_OK) && saved_load(&saved))
		advise(adviser, ADVICE_PROBLEM,
		       "%s\ncorrect it and run 'rostick setup'; until then a boot uses the last config that worked, if there is one",
		       error_text());
}
