/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps what a tool has loaded in the kernel after it has printed the ids and exited. A child
 * holds the fds, and leaves its pid in $FIXTURE_DIR/ID.holder for "fixture unload". No pin is
 * needed, so this works on any machine and leaves nothing behind.
 */
#ifndef TESTS_HOLD_H
#define TESTS_HOLD_H

#include <bpf/bpf.h>
#include <fcntl.h>
#include <limits.h>

#include "tool.h"

/* In case nobody unloads it. */
#define HOLD_SECONDS 3600

static inline unsigned int prog_id(int fd)
{
	struct bpf_prog_info info = {};
	__u32 len = sizeof(info);

	must(bpf_obj_get_info_by_fd(fd, &info, &len));
	return info.id;
}

static inline void holder_path(char path[PATH_MAX], const char *id)
{
	snprintf(path, PATH_MAX, "%s/%s.holder", getenv("FIXTURE_DIR") ?: ".", id);
}

/* @first_id names the holder. */
static inline void hold(unsigned int first_id)
{
	char path[PATH_MAX], id[16];
	FILE *file;
	int pid;

	fflush(stdout);
	pid = must(fork());
	if (!pid) {
		int null = must(open("/dev/null", O_RDWR));

		for (int fd = 0; fd <= STDERR_FILENO; fd++)
			dup2(null, fd);
		sleep(HOLD_SECONDS);
		_exit(0);
	}
	snprintf(id, sizeof(id), "%u", first_id);
	holder_path(path, id);
	file = fopen(path, "w");
	if (!file || fprintf(file, "%d\n", pid) < 0 || fclose(file))
		err(1, "%s", path);
}

#endif
