/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the plugin needs of the tc program that loads it. iproute2 installs no
 * headers, so this is kept to the few symbols that have long stayed the same.
 */
#ifndef ROSTICK_TC_TC_H
#define ROSTICK_TC_TC_H

#include <linux/rtnetlink.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The room in tc's request. */
#define TC_REQUEST_SIZE 65536

struct json_writer;

struct qdisc_util {
	struct qdisc_util *next;
	const char *id;
	int (*parse_options)(const struct qdisc_util *util, int argc,
			     char **argv, struct nlmsghdr *request,
			     const char *device);
	int (*print_options)(const struct qdisc_util *util, FILE *out,
			     struct rtattr *options);
	int (*print_xstats)(const struct qdisc_util *util, FILE *out,
			    struct rtattr *xstats);
	void *parse_class;
	int (*print_class)(const struct qdisc_util *util, FILE *out,
			   struct rtattr *options);
	void *spare[8];
};

int addattr_l(struct nlmsghdr *request, int room, int type, const void *data,
	      int length);
struct rtattr *addattr_nest(struct nlmsghdr *request, int room, int type);
int addattr_nest_end(struct nlmsghdr *request, struct rtattr *nest);

int get_rate64(__u64 *bytes_per_second, const char *text);
int get_size(unsigned int *bytes, const char *text);
int get_u16(__u16 *number, const char *text, int base);

/* The four that follow do nothing unless this is true. */
bool is_json_context(void);
void open_json_object(const char *name);
void close_json_object(void);
void open_json_array(int context, const char *name);
void close_json_array(int context, const char *text);
#define PRINT_JSON 2

struct json_writer *get_json_writer(void);
void jsonw_u64_field(struct json_writer *json, const char *name,
		     uint64_t value);
void jsonw_bool_field(struct json_writer *json, const char *name, bool value);
void jsonw_string_field(struct json_writer *json, const char *name,
			const char *value);

#endif
