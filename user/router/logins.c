// SPDX-License-Identifier: GPL-2.0
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "router/logins.h"

#define LOGINS_MAX 128

struct search {
	void (*visit)(const struct login *login, void *arg);
	void *arg;
	unsigned int count;
	uint8_t listening[(UINT16_MAX + 1) / 8];
};

/* The kernel prints an address as 32-bit words, each in the host's order. */
static struct address read_address(const char *hex)
{
	struct address address = { .family = strlen(hex) == 32 ? AF_INET6 :
								 AF_INET };
	uint32_t words[4] = { 0 };

	for (size_t i = 0; i < strlen(hex) / 8; i++) {
		char word[9];

		snprintf(word, sizeof(word), "%.8s", hex + 8 * i);
		words[i] = strtoul(word, NULL, 16);
	}
	if (address.family == AF_INET6 && !words[0] && !words[1] &&
	    words[2] == htonl(0xffff))
		return address_from_number(ntohl(words[3]), 32);
	memcpy(address.bytes, words, sizeof(words));
	address.length = address_size(&address) * 8;
	return address;
}

static bool is_loopback(const struct address *address)
{
	if (address->family == AF_INET)
		return address->bytes[0] == IN_LOOPBACKNET;
	return !memcmp(address->bytes, &in6addr_loopback,
		       sizeof(address->bytes));
}

/* Listening sockets come first in each file. */
static void read_line(struct search *search, const char *line)
{
	char port[5], peer[33], peer_port[5], state[3];
	struct login login;
	uint8_t *byte, bit;

	if (sscanf(line, "%*s %*[^:]:%4s %32[^:]:%4s %2s", port, peer,
		   peer_port, state) != 4)
		return;
	login = (struct login){ read_address(peer),
				strtoul(peer_port, NULL, 16),
				strtoul(port, NULL, 16) };
	byte = &search->listening[login.port / 8];
	bit = 1 << login.port % 8;
	if (strtoul(state, NULL, 16) == TCP_LISTEN)
		*byte |= bit;
	else if (strtoul(state, NULL, 16) == TCP_ESTABLISHED && *byte & bit &&
		 !is_loopback(&login.peer) && search->count++ < LOGINS_MAX)
		search->visit(&login, search->arg);
}

void logins_visit(void (*visit)(const struct login *login, void *arg),
		  void *arg)
{
	static const char *const paths[] = { "/proc/self/net/tcp",
					     "/proc/self/net/tcp6" };
	struct search search = { .visit = visit, .arg = arg };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		FILE *in = fopen(paths[i], "re");
		char line[256];

		if (!in)
			continue;
		while (fgets(line, sizeof(line), in))
			read_line(&search, line);
		fclose(in);
	}
}
