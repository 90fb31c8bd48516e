// SPDX-License-Identifier: GPL-2.0-only
/* A process that does a known amount of work when it is told to. */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "tool.h"

#define LOOPS_PER_UNIT 10000
#define THREADS_MAX    64

static int ping[2], pong[2];

static void serve(int argc, char **argv);

static void spin(long units)
{
	for (volatile long i = 0; i < units * LOOPS_PER_UNIT; i++)
		;
}

/* A unit of work is one page fault and a loop. */
static void *work(void *arg)
{
	long units = *(int *)arg, page = getpagesize();
	char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (long i = 0; i < units; i++) {
		*(volatile char *)memory = 1;
		must(madvise(memory, page, MADV_DONTNEED));
		spin(1);
	}
	munmap(memory, page);
	return NULL;
}

static void forks(int nr, int units)
{
	for (int i = 0; i < nr; i++) {
		int pid = must(fork());

		if (!pid) {
			work(&units);
			_exit(0);
		}
		must(waitpid(pid, NULL, 0));
	}
}

static void threads(int nr, int units)
{
	pthread_t ids[THREADS_MAX];

	for (int i = 0; i < nr; i++) {
		if (i == THREADS_MAX || pthread_create(&ids[i], NULL, work, &units))
			errx(1, "cannot start thread %d", i);
	}
	for (int i = 0; i < nr; i++)
		pthread_join(ids[i], NULL);
}

static void doze(int times, int units)
{
	while (times--) {
		spin(units);
		usleep(100);
	}
}

static void *sleep_for_ever(void *arg)
{
	pause();
	return arg;
}

static void sleepers(int nr)
{
	pthread_attr_t attr;
	pthread_t id;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN);
	while (nr--) {
		if (pthread_create(&id, &attr, sleep_for_ever, NULL))
			errx(1, "cannot start the last %d threads", nr + 1);
	}
}

static void *serve_thread(void *name)
{
	serve(1, (char *[]){ name });
	return NULL;
}

/* A child that answers each byte, for "bounce". */
static void start_partner(void)
{
	char byte;

	must(pipe(ping));
	must(pipe(pong));
	if (must(fork()))
		return;
	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1)
		must(write(pong[1], &byte, 1));
	_exit(0);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The nanoseconds of a context switch: the least of several batches, if both share a CPU. */
static double bounce(int rounds, int batches)
{
	double least = 1e18;
	char byte = 0;

	while (batches--) {
		double time = -now();

		for (int i = 0; i < rounds; i++) {
			must(write(ping[1], &byte, 1));
			must(read(pong[0], &byte, 1));
		}
		time += now();
		least = time < least ? time : least;
	}
	return least / rounds / 2;
}

/* Never yields its CPU. */
static void hog(void)
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
	spin(LONG_MAX / LOOPS_PER_UNIT);
}

static void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static void enter_cgroup(const char *dir)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/cgroup.procs", dir);
	fd = must(open(path, O_WRONLY));
	must(write(fd, "0", 1));
	close(fd);
}

/* Returns the answer to an order. */
static double obey(char *order)
{
	char *verb = strsep(&order, " \n"), *first = strsep(&order, " \n");
	char *second = strsep(&order, " \n");
	pthread_t thread;

	if (!strcmp(verb, "work"))
		work(&(int){ number(first) });
	else if (!strcmp(verb, "forks"))
		forks(number(first), number(second));
	else if (!strcmp(verb, "threads"))
		threads(number(first), number(second));
	else if (!strcmp(verb, "sleepers"))
		sleepers(number(first));
	else if (!strcmp(verb, "nap"))
		for (int i = number(first); i > 0; i--)
			usleep(1000);
	else if (!strcmp(verb, "doze"))
		doze(number(first), number(second));
	else if (!strcmp(verb, "spin"))
		hog();
	else if (!strcmp(verb, "cpu"))
		move_to_cpu(number(first));
	else if (!strcmp(verb, "enter"))
		enter_cgroup(first);
	else if (!strcmp(verb, "partner"))
		start_partner();
	else if (!strcmp(verb, "bounce"))
		return bounce(number(first), number(second));
	else if (!strcmp(verb, "thread"))
		pthread_create(&thread, NULL, serve_thread, strdup(first));
	else if (strcmp(verb, "child") != 0 && strcmp(verb, "id") != 0)
		errx(2, "'%s' is no order", verb);
	else if (!strcmp(verb, "child") && !must(fork()))
		serve(1, &first);
	return gettid();
}

static int open_fifo(const char *name, const char *suffix)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s.%s", name, suffix);
	must(mkfifo(path, 0600));
	return must(open(path, O_RDWR));
}

/*
 * Takes a line at a time from NAME.in, and answers on NAME.out when it is done. It causes no page
 * fault after an answer, when a session may be half way through starting or ending.
 */
static void serve(int argc __attribute__((unused)), char **argv)
{
	int out = open_fifo(argv[0], "out"), in = open_fifo(argv[0], "in");

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (;;) {
		char line[PATH_MAX];

		line[must(read(in, line, sizeof(line) - 1))] = '\0';
		must(write(out, line, sprintf(line, "%.0f\n", obey(line))));
	}
}

static void obey_all(int argc, char **argv)
{
	for (int i = 0; i < argc; i++)
		obey(argv[i]);
}

/* As a session's command, it shows that counting has begun, and ends with the session. */
static void idle(int argc __attribute__((unused)), char **argv)
{
	int parent = getppid();

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	must(creat(argv[0], 0600));
	if (parent != 1 && getppid() == parent)
		pause();
}

int main(int argc, char **argv)
{
	static const struct subcommand subcommands[] = {
		{ "do",
		  "ORDER... (work UNITS, forks N UNITS, threads N UNITS, nap N, spin, cpu N,\n"
		  "\tenter CGROUP, partner, bounce ROUNDS BATCHES, child NAME, thread NAME,\n"
		  "\tsleepers N, doze TIMES UNITS, id)",
		  1, obey_all },
		{ "serve", "NAME", 1, serve },
		{ "idle", "FILE", 1, idle },
	};

	return run_subcommand(subcommands, ARRAY_SIZE(subcommands), argc, argv);
}
