// SPDX-License-Identifier: GPL-2.0-only
/* Makes the kernel call known functions a known number of times, for the ftrace tests. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "tool.h"

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

/* Nothing else in a guest calls getpgid(). */
static void *call_quickly(void *count)
{
	for (int left = number(count); left > 0; left--)
		syscall(SYS_getpgid, 0);
	return NULL;
}

static void quick(int argc, char **argv)
{
	if (argc > 1)
		move_to(number(argv[1]));
	call_quickly(argv[0]);
}

static void light(int argc __attribute__((unused)), char **argv)
{
	for (int left = number(argv[0]); left > 0; left--) {
		usleep(1000);
		syscall(SYS_getpgid, 0);
	}
}

/* Calls, lets its parent catch up, and prints that one's CPU time in ns and peak KiB of data. */
static void usage(int argc __attribute__((unused)), char **argv)
{
	char line[256];
	clockid_t clock;
	FILE *status;
	long kib = 0;

	call_quickly(argv[0]);
	sleep(2);
	snprintf(line, sizeof(line), "/proc/%d/status", getppid());
	status = fopen(line, "r");
	if (!status || clock_getcpuclockid(getppid(), &clock))
		errx(1, "cannot look at the parent");
	/* How much of the libraries is mapped in varies from run to run, with their addresses. */
	while (fgets(line, sizeof(line), status)) {
		const char *value = line + strcspn(line, "\t");

		if (strstr(line, "VmHWM:"))
			kib += strtol(value, NULL, 10);
		else if (strstr(line, "RssFile:") || strstr(line, "RssShmem:"))
			kib -= strtol(value, NULL, 10);
	}
	printf("usage %lld %ld\n", now(clock), kib);
	fclose(status);
}

static char parent_state(void)
{
	char path[32], state = 0;
	FILE *stat;

	snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
	stat = fopen(path, "r");
	if (!stat || fscanf(stat, "%*[^)]) %c", &state) != 1)
		errx(1, "cannot look at the parent");
	fclose(stat);
	return state;
}

/* With its parent stopped, nobody empties the trace buffer. */
static void unread(int argc __attribute__((unused)), char **argv)
{
	must(kill(getppid(), SIGSTOP));
	while (parent_state() != 'T')
		usleep(1000);
	call_quickly(argv[0]);
	must(kill(getppid(), SIGCONT));
}

/* Prints the nanoseconds that the sleeps took in all. */
static void sleeps(int argc __attribute__((unused)), char **argv)
{
	long long start = now(CLOCK_MONOTONIC);

	for (int left = number(argv[0]); left > 0; left--)
		usleep(number(argv[1]));
	printf("%lld\n", now(CLOCK_MONOTONIC) - start);
}

/* Each sched_setaffinity() starts on one of CPUs 0 and 1, and ends on the other. */
static void hop(int argc __attribute__((unused)), char **argv)
{
	for (int left = number(argv[0]); left > 0; left--)
		move_to(!sched_getcpu());
}

/* Sleeps on CPU 0, then calls and sleeps on CPU 1. */
static void stray(int argc __attribute__((unused)), char **argv)
{
	for (int left = number(argv[0]); left > 0; left--) {
		move_to(0);
		usleep(1);
		move_to(1);
		syscall(SYS_getpgid, 0);
		usleep(1);
	}
}

/* Each poll of an epoll file polls the one inside it, so ep_item_poll() recurses. */
static void nest(int argc __attribute__((unused)), char **argv)
{
	struct epoll_event event = { .events = EPOLLOUT };
	int fds[2], inner;

	must(pipe(fds));
	inner = fds[1];
	for (int left = number(argv[0]); left > 0; left--) {
		int outer = must(epoll_create1(0));

		must(epoll_ctl(outer, EPOLL_CTL_ADD, inner, &event));
		event.events = EPOLLIN;
		inner = outer;
	}
}

/* Reading a pinned map prints its value, with a btf_struct_show() for each level of structs. */
static void deep(int argc __attribute__((unused)), char **argv)
{
	static const char path[] = "/sys/fs/bpf/kcalls";
	struct btf *btf = btf__new_empty();
	int type = must(btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED)), map;
	LIBBPF_OPTS(bpf_map_create_opts, opts, .btf_key_type_id = type);
	char text[4096];

	for (int left = number(argv[0]); left > 0; left--) {
		int outer = must(btf__add_struct(btf, NULL, sizeof(int)));

		must(btf__add_field(btf, "inner", type, 0, 0));
		type = outer;
	}
	must(btf__load_into_kernel(btf));
	opts.btf_fd = btf__fd(btf);
	opts.btf_value_type_id = type;
	map = must(bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(int), sizeof(int), 1, &opts));
	must(bpf_obj_pin(map, path));
	must(read(must(open(path, O_RDONLY)), text, sizeof(text)));
	must(unlink(path));
	btf__free(btf);
}

static pthread_barrier_t go;

static void *call_when_told(void *count)
{
	pthread_barrier_wait(&go);
	return call_quickly(count);
}

/* Two threads call once the FIFO opens; then a third thread does, and then a child process. */
static void family(int argc __attribute__((unused)), char **argv)
{
	pthread_t thread;

	pthread_barrier_init(&go, NULL, 2);
	pthread_create(&thread, NULL, call_when_told, argv[0]);
	must(open(argv[1], O_RDONLY));
	call_when_told(argv[0]);
	pthread_join(thread, NULL);

	pthread_create(&thread, NULL, call_quickly, argv[0]);
	pthread_join(thread, NULL);
	if (!must(fork()))
		call_quickly(argv[0]);
	else
		must(wait(NULL));
}

static void nobody(int argc __attribute__((unused)), char **argv)
{
	must(setgid(65534));
	must(setuid(65534));
	must(execvp(argv[0], argv));
}

int main(int argc, char **argv)
{
	static const struct subcommand subcommands[] = {
		{ "quick", "COUNT [CPU]", 1, quick },
		{ "light", "COUNT", 1, light },
		{ "usage", "COUNT", 1, usage },
		{ "unread", "COUNT", 1, unread },
		{ "sleep", "COUNT MICROSECONDS", 2, sleeps },
		{ "hop", "COUNT", 1, hop },
		{ "stray", "COUNT", 1, stray },
		{ "nest", "LEVELS", 1, nest },
		{ "deep", "LEVELS", 1, deep },
		{ "family", "COUNT FIFO", 2, family },
		{ "nobody", "COMMAND...", 1, nobody },
	};

	return run_subcommand(subcommands, ARRAY_SIZE(subcommands), argc, argv);
}
