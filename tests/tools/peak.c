// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command, and prints its peak memory in KiB to stderr. Busybox's time(1) gives four times that. */
#include <sys/resource.h>
#include <sys/wait.h>

#include "tool.h"

int main(int argc, char **argv)
{
	struct rusage usage;
	int pid, status;

	if (argc < 2)
		errx(2, "usage: peak COMMAND...");
	pid = must(fork());
	if (!pid)
		must(execvp(argv[1], argv + 1));
	must(wait4(pid, &status, 0, &usage));
	fprintf(stderr, "%ld\n", usage.ru_maxrss);
	return status != 0;
}
