// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into "rostick", this counts each thing that it does to the machine:
 * a netlink request that changes something, a sysctl, a file put in place, a
 * daemon started. At number SABOTAGE_FAIL, that one fails; at SABOTAGE_KILL,
 * the process is killed instead. Either way it first says "sabotaged".
 */
#include <errno.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/rtnetlink.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <linux/magic.h>
#include <fcntl.h>
#include <unistd.h>

static long fail_at, kill_at, steps;
static pid_t victim;

static void __attribute__((constructor)) arm(void)
{
	fail_at = strtol(getenv("SABOTAGE_FAIL") ?: "0", NULL, 10);
	kill_at = strtol(getenv("SABOTAGE_KILL") ?: "0", NULL, 10);
	victim = getpid();
	unsetenv("LD_PRELOAD");
}

static bool strikes(void)
{
	if (getpid() != victim || (++steps != fail_at && steps != kill_at))
		return false;
	dprintf(STDERR_FILENO, "sabotaged\n");
	if (steps == kill_at)
		raise(SIGKILL);
	errno = EIO;
	return true;
}

static bool changes_something(int fd, const void *data, size_t size)
{
	const struct nlmsghdr *request = data;
	socklen_t length = sizeof(int);
	int domain, protocol;

	if (size < sizeof(*request) ||
	    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &length) ||
	    domain != AF_NETLINK ||
	    getsockopt(fd, SOL_SOCKET, SO_PROTOCOL, &protocol, &length))
		return false;
	if (protocol == NETLINK_NETFILTER)
		return request->nlmsg_type == NFNL_MSG_BATCH_BEGIN;
	return request->nlmsg_type % 4 != RTM_GETLINK % 4;
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
	if (message->msg_iovlen &&
	    changes_something(fd, message->msg_iov->iov_base,
			      message->msg_iov->iov_len) &&
	    strikes())
		return -1;
	return syscall(SYS_sendmsg, fd, message, flags);
}

ssize_t sendto(int fd, const void *data, size_t size, int flags,
	       __CONST_SOCKADDR_ARG address, socklen_t length)
{
	if (changes_something(fd, data, size) && strikes())
		return -1;
	return syscall(SYS_sendto, fd, data, size, flags, address, length);
}

ssize_t write(int fd, const void *data, size_t size)
{
	struct statfs filesystem;

	if (!fstatfs(fd, &filesystem) &&
	    filesystem.f_type == PROC_SUPER_MAGIC && strikes())
		return -1;
	return syscall(SYS_write, fd, data, size);
}

int rename(const char *from, const char *to)
{
	return strikes() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* process_start() begins with one. */
int pipe2(int ends[2], int flags)
{
	return strikes() ? -1 : (int)syscall(SYS_pipe2, ends, flags);
}
