// SPDX-License-Identifier: GPL-2.0-only
/*
 * faults N: takes N page faults.
 * faults N THREADS: each thread prints its id, waits for the end of the input, and takes N.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "tool.h"

static size_t nr_faults;

static void take_faults(void)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (size_t i = 0; i < nr_faults; i++) {
		*(volatile char *)memory = 1;
		must(madvise(memory, page, MADV_DONTNEED));
	}
}

static void *wait_and_fault(void *unused __attribute__((unused)))
{
	char byte;

	dprintf(STDOUT_FILENO, "%d\n", gettid());
	must(read(STDIN_FILENO, &byte, 1));
	take_faults();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[16];
	int nr_threads = argc > 2 ? number(argv[2]) : 0;

	if (argc < 2 || nr_threads > (int)ARRAY_SIZE(threads))
		errx(2, "usage: faults N [THREADS]");
	nr_faults = number(argv[1]);
	if (!nr_threads)
		take_faults();
	for (int i = 0; i < nr_threads; i++)
		pthread_create(&threads[i], NULL, wait_and_fault, NULL);
	for (int i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
