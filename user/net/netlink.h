/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_NET_NETLINK_H
#define ROSTICK_NET_NETLINK_H

#include <netlink/msg.h>
#include <netlink/netlink.h>

/* Called for each reply. Returns 0, or -1 with the error recorded. */
typedef int (*netlink_reply_fn)(struct nlmsghdr *reply, void *arg);

/* The process's rtnetlink socket, opened on first use; NULL on failure. */
struct nl_sock *netlink_socket(void);
/* A child that goes on using netlink after fork() needs a socket of its own. */
void netlink_close(void);

/*
 * Send @request, free it, and pass the replies to @on_reply, which may be NULL.
 * A NULL @request is reported as lack of memory. On a refusal, errno is the
 * kernel's code and the recorded error is its explanation. A list that changes
 * while it is being read is asked for again.
 */
int netlink_request(struct nl_msg *request, netlink_reply_fn on_reply,
		    void *arg);

/* A message that starts with @header, or NULL for lack of memory. */
struct nl_msg *netlink_message(int type, int flags, const void *header,
			       size_t size);
/* Ask for every object of a kind. @size is that of its family's header. */
int netlink_dump(int type, size_t size, netlink_reply_fn on_reply, void *arg);

/* Record the refusal in @reply, an NLMSG_ERROR; 0 if it is only an ACK. */
int netlink_refusal(const struct nlmsghdr *reply);

/* The value of a whole number of any width; 0 for NULL, or for anything else. */
uint64_t netlink_number(const struct nlattr *attribute);

#endif
