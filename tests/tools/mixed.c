// SPDX-License-Identifier: GPL-2.0-only
/*
 * mixed [-n] OBJECT ROUNDS PROGRAM...: attaches programs of mixed.bpf.o, and reads their events while a
 * child makes rounds of system calls, with one event in each. Prints the number of events. The reader
 * has real-time priority, so that every event has to wake it, but for -n. It is for guests.
 */
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tool.h"

static int count(void *events, void *data __attribute__((unused)),
		 size_t size __attribute__((unused)))
{
	++*(int *)events;
	return 0;
}

static void work(int rounds)
{
	for (int i = 0; i < rounds; i++) {
		for (int j = 0; j < i % 13; j++)
			getsid(0);
		syscall(SYS_faccessat, AT_FDCWD, "/", F_OK);
		getppid();
	}
	_exit(0);
}

static struct bpf_object *attach(const char *path, char **names)
{
	struct bpf_object *object = bpf_object__open(path);
	struct bpf_program *prog;

	if (!object)
		err(1, "%s", path);
	bpf_object__for_each_program(prog, object)
		bpf_program__set_autoload(prog, false);
	for (; *names; names++) {
		prog = bpf_object__find_program_by_name(object, *names);
		if (!prog)
			errx(2, "no program '%s'", *names);
		bpf_program__set_autoload(prog, true);
	}
	must(bpf_object__load(object));
	bpf_object__for_each_program(prog, object) {
		if (bpf_program__autoload(prog) && !bpf_program__attach(prog))
			err(1, "%s", bpf_program__name(prog));
	}
	return object;
}

int main(int argc, char **argv)
{
	struct ring_buffer *ring;
	int events = 0, normal = argc > 1 && !strcmp(argv[1], "-n");

	argc -= normal;
	argv += normal;
	if (argc < 4)
		errx(2, "usage: mixed [-n] OBJECT ROUNDS PROGRAM...");
	ring = ring_buffer__new(
		bpf_object__find_map_fd_by_name(attach(argv[1], argv + 3), "events"), count,
		&events, NULL);
	if (!ring)
		err(1, "events");
	if (!normal)
		must(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK,
					&(struct sched_param){ .sched_priority = 1 }));
	if (!must(fork()))
		work(number(argv[2]));
	while (!must(waitpid(-1, NULL, WNOHANG)))
		ring_buffer__poll(ring, 100);
	printf("%d\n", events);
	return 0;
}
