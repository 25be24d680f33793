/* SPDX-License-Identifier: GPL-2.0 */
/* Every socket is AF_INET6; IPv4 travels as mapped addresses. */
#ifndef TRAFFIC_SOCK_H
#define TRAFFIC_SOCK_H

#include <pthread.h>
#include <stdbool.h>

#include "wire.h"

/* Where a client's sockets lead, and how they behave. */
struct path {
	struct sockaddr_in6 server, source;
	const char *congestion;
	int tos;
	int64_t timeout, read_at_once;
};

int address_parse(const char *text, struct in6_addr *address);
void address_print(const struct in6_addr *address);

int sock_set(int fd, int level, int option, int value);
void sock_set_tos(int fd, int tos);
void sock_set_timeout(int fd, int64_t timeout);
int sock_set_congestion(int fd, const char *name);

int sock_open(const struct path *path, int type);
int sock_connect(int fd, const struct path *path);
/* Connects the stream socket @fd and sends @request with @path's settings. */
int sock_request(int fd, const struct path *path, struct request request);
bool sock_read(int fd, void *buffer, size_t size);
bool sock_readable(int fd, int64_t until);

void sock_pour(int fd, int64_t bytes);
/* Gives the number of bytes read before the end or an error. */
int64_t sock_drain(int fd, bool at_once);

pthread_t thread_start(void *(*run)(void *), void *argument);

#endif
