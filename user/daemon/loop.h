/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon's event loop. It sleeps until a descriptor is readable. */
#ifndef ROSTICK_DAEMON_LOOP_H
#define ROSTICK_DAEMON_LOOP_H

/* Embed it, and find the whole with container_of(). @fd is -1 when closed. */
struct watcher {
	int fd;
	void (*ready)(struct watcher *watcher);
};

/* Watch @fd, which may be -1 with errno set. It stays the caller's. */
int loop_watch(struct watcher *watcher, int fd,
	       void (*ready)(struct watcher *watcher));
void loop_forget(struct watcher *watcher);
/* The same, and close the descriptor. Either is safe inside any ready(). */
void loop_close(struct watcher *watcher);

/* A timer that is not yet set. Its ready() must set it, or timer_clear() it. */
int loop_add_timer(struct watcher *timer, void (*ready)(struct watcher *timer));
void timer_set(struct watcher *timer, double seconds);
/* Set it, unless it is due sooner already. */
void timer_hasten(struct watcher *timer, double seconds);
void timer_clear(struct watcher *timer);

int loop_run(void);
void loop_stop(void);

#endif
