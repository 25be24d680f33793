// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "array.h"
#include "router/helper/leases.h"
#include "router/state.h"

#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

/* "EXPIRY MAC ADDRESS NAME CLIENT-ID" */
static bool parse(const char *line, struct lease *lease)
{
	char mac[32], address[64], name[CONFIG_NAME_SIZE];

	if (sscanf(line, "%*s %31s %63s %40s", mac, address, name) != 3 ||
	    mac_parse(mac, lease->mac) ||
	    address_parse(address, &lease->address))
		return false;
	snprintf(lease->name, sizeof(lease->name), "%s",
		 name[strspn(name, NAME_CHARACTERS)] ? "" : name);
	return true;
}

int leases_read(struct lease_list *leases)
{
	FILE *in = fopen(state_lasting_path(LEASES_FILE).text, "re");
	struct lease lease;
	char line[1024];
	int err = 0;

	if (!in)
		return 0;
	while (!err && fgets(line, sizeof(line), in))
		if (parse(line, &lease))
			err = list_append(leases, &lease);
	fclose(in);
	return err;
}
