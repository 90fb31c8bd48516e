// SPDX-License-Identifier: GPL-2.0-only
#include "base/fd_batch.h"

#include <sys/syscall.h>

static void close_run(int first, int last)
{
	/* An older seccomp profile may not know the call. */
	if (first == last || syscall(SYS_close_range, first, last, 0)) {
		for (int fd = first; fd <= last; fd++)
			close(fd);
	}
}

void fd_batch__flush(struct fd_batch *batch)
{
	const int *fds = batch->fds;

	for (int start = 0, i = 0; i < batch->nr; i++) {
		if (i + 1 == batch->nr || fds[i + 1] != fds[i] + 1) {
			close_run(fds[start], fds[i]);
			start = i + 1;
		}
	}
	batch->nr = 0;
}

void fd_batch__close(struct fd_batch *batch, int *fd)
{
	if (*fd < 0)
		return;
	batch->fds[batch->nr++] = *fd;
	*fd = -1;
	if (batch->nr == FD_BATCH_MAX)
		fd_batch__flush(batch);
}
