/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Processes that outlive the command that started them. Each is known by a
 * directory in the router's state, which holds its "pid" and its "log".
 */
#ifndef ROSTICK_ROUTER_PROCESS_H
#define ROSTICK_ROUTER_PROCESS_H

#include <stdbool.h>

#include "router/state.h"

/* Runs in the new process, and returns only with an error. */
typedef int (*process_fn)(const void *arg);

/* Returns once @run has called exec, or failed. */
int process_start(const char *directory, process_fn run, const void *arg);
/* Make the calling process the one that @directory stands for. */
int process_claim(const char *directory);
void process_stop(const char *directory);

/* 0 unless it is running. */
pid_t process_id(const char *directory);
/* A descriptor that is readable once it has ended; -1 if it has already. */
int process_watch(const char *directory);
/* Record the last line that it printed as the error, and return -1. */
int process_last_words(const char *directory);

#endif
