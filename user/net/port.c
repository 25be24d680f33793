// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/port.h"

static int ask_driver(int fd, const char *name, void *question)
{
	struct ifreq request = { .ifr_data = question };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	return ioctl(fd, SIOCETHTOOL, &request);
}

struct port port_read(const char *name)
{
	const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ethtool_drvinfo driver = { .cmd = ETHTOOL_GDRVINFO };
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	struct port port = { .duplex = "" };

	if (fd < 0)
		return port;
	if (!ask_driver(fd, name, &driver))
		snprintf(port.driver, sizeof(port.driver), "%s", driver.driver);
	if (!ask_driver(fd, name, &settings)) {
		if (ethtool_cmd_speed(&settings) != (uint32_t)SPEED_UNKNOWN)
			port.speed_mbit = ethtool_cmd_speed(&settings);
		if (settings.duplex != DUPLEX_UNKNOWN)
			port.duplex = settings.duplex == DUPLEX_FULL ? "full" :
								       "half";
	}
	close(fd);
	return port;
}
