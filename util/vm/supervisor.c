// SPDX-License-Identifier: GPL-2.0-only
#include "vm/supervisor.h"

#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <pty.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "vm/files/fetcher.h"
#include "vm/files/piece.h"
#include "vm/hotplug.h"
#include "vm/init.h"

/*
 * Output waits in large pipes, and nobody sleeps on them. So a write costs the command no context
 * switch, and the console's interrupts come only while we have the CPU.
 */
#define RELAY_PERIOD (200 * NSEC_PER_MSEC)
#define PIPE_SIZE    (4 * MIB)
#define NR_STREAMS   (PIECE_RESULTS + 1)
#define PIECE_SIZE   16384

/* In so many seconds, new devices have come up and have checked their addresses. */
#define SETTLING_TIME 3

#define NEW_FILE_MAX (16 * MIB)

/* The kernel runs this for each module that it lacks. */
#define MODPROBE	"/modprobe"
#define WANTED_MODULES	"/wanted-modules"
#define MODPROBE_SCRIPT "#!/bin/sh\necho \"$3\" >>" WANTED_MODULES "\nexit 1\n"

static bool is_child;

bool supervisor__is_parent(void)
{
	return is_child;
}

static void send_piece(enum piece_kind kind, const char *name, const char *data, size_t len)
{
	__free char *name_text = piece__encode(name, strlen(name));
	__free char *text = piece__encode(data, len);

	init__send(json_pack("[i s s]", kind, name_text, text));
}

/* A kernel may lack any of these, and the command that needs one will say so. */
static void mount_file_systems(void)
{
	static const char *const mounts[][2] = {
		{ "devtmpfs", "/dev" },
		{ "devpts", "/dev/pts" },
		{ "tmpfs", "/dev/shm" },
		{ "bpf", "/sys/fs/bpf" },
		{ "cgroup2", "/sys/fs/cgroup" },
		{ "tracefs", "/sys/kernel/tracing" },
		{ "debugfs", "/sys/kernel/debug" },
		{ "securityfs", "/sys/kernel/security" },
	};
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" }, { "fd/0", "/dev/stdin" }, { "fd/1", "/dev/stdout" },
		{ "fd/2", "/dev/stderr" },	{ "/run", "/var/run" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		mkdir(mounts[i][1], 0755);
		if (mount(mounts[i][0], mounts[i][1], mounts[i][0], 0, NULL))
			pr_debug("cannot mount %s: %m", mounts[i][0]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		if (symlink(links[i][0], links[i][1]))
			pr_debug("cannot make '%s': %m", links[i][1]);
	}
	chmod("/tmp", 01777);
}

static void bring_loopback_up(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK };
	__close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	ioctl(fd, SIOCSIFFLAGS, &request);
}

static int load_modules(void)
{
	__cleanup(globfree) glob_t links = {};
	int err = 0;

	fs__glob(&links, GUEST_MODULES "/order/*");
	for (size_t i = 0; i < links.gl_pathc && !err; i++) {
		__free char *path = realpath(links.gl_pathv[i], NULL);
		__close int fd = open(links.gl_pathv[i], O_RDONLY | O_CLOEXEC);

		if (syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST)
			err = pr_err(-errno,
				     "the guest cannot load the module %s: %m" HINT
				     "it has to be built for the guest's kernel",
				     basename(path));
	}
	return err;
}

/* The strings are never freed, since they are the environment. */
static int set_environment(void)
{
	struct blob all = {};
	int err = blob__read(&all, GUEST_ENVIRONMENT, "environment", 16 * MIB);

	clearenv();
	for (size_t at = 0; at < all.len; at += strlen(all.data + at) + 1)
		putenv(all.data + at);
	return err;
}

/* What the kernel starts has no filter, so the shell for MODPROBE has to be fetched for it. */
static int start_fetching(void)
{
	int err = fetcher__start();

	/* NOLINTNEXTLINE(cert-env33-c): the shell itself is what is wanted. */
	if (!err && system(":"))
		pr_debug("there is no shell, so the modules that the kernel asks for stay unknown");
	return err;
}

static int set_up(char **argv)
{
	mount_file_systems();
	bring_loopback_up();
	mknod(MODPROBE, S_IFREG | 0755, 0);
	fs__write(MODPROBE_SCRIPT, MODPROBE);
	fs__write(MODPROBE, "/proc/sys/kernel/modprobe");
	if (chdir(GUEST_WORKDIR))
		return pr_errno("the guest has no working directory");
	return first_of(set_environment(), load_modules(),
			*argv[SUPERVISOR_ARG_REHEARSAL] ? start_fetching() : 0);
}

static __attribute__((noreturn)) void child_main(int (*run)(int argc, char **argv), int argc,
						 char **argv, int pipes[NR_STREAMS][2])
{
	sigset_t none;

	is_child = true;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_NAME, "perf-bpf");
	setsid();
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(pipes[PIECE_STDOUT][1], STDOUT_FILENO);
	dup2(pipes[*argv[SUPERVISOR_ARG_MERGED] ? PIECE_STDOUT : PIECE_STDERR][1], STDERR_FILENO);
	dup3(pipes[PIECE_RESULTS][1], GUEST_RESULTS_FD, O_CLOEXEC);
	/* The command line has -v again. */
	log__set_verbosity(0);
	log__redirect(NULL, NULL);
	exit(run(argc - SUPERVISOR_NR_ARGS, argv + SUPERVISOR_NR_ARGS));
}

static void relay(int pipes[NR_STREAMS][2])
{
	char piece[PIECE_SIZE];
	ssize_t len;

	for (int kind = 0; kind < NR_STREAMS; kind++) {
		while ((len = read(pipes[kind][0], piece, sizeof(piece))) > 0)
			send_piece(kind, "", piece, len);
	}
}

/* As init, we are left with every orphan too. */
static int wait_for_child(int child, int pipes[NR_STREAMS][2], const sigset_t *exits)
{
	for (;;) {
		int pid, status;

		while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
			if (pid == child && WIFEXITED(status))
				return WEXITSTATUS(status);
			if (pid == child)
				return pr_err(-EIO,
					      "perf-bpf was killed in the guest by signal %d (%s)",
					      WTERMSIG(status), strsignal(WTERMSIG(status)));
		}
		sigtimedwait(exits, NULL, &(struct timespec){ .tv_nsec = RELAY_PERIOD });
		relay(pipes);
	}
}

static void send_file(enum piece_kind kind, const char *path, const char *name)
{
	__cleanup(blob__exit) struct blob file = {};

	if (!blob__read(&file, path, "file", 16 * NEW_FILE_MAX))
		send_piece(kind, name, file.data, file.len);
}

static void send_wanted_modules(void)
{
	if (fs__exists(WANTED_MODULES))
		send_file(PIECE_MODULES, WANTED_MODULES, "");
}

static u64 change_time(const struct stat *st)
{
	return st->st_ctim.tv_sec * NSEC_PER_SEC + st->st_ctim.tv_nsec;
}

/* Returns a time after that of all files so far. Their clock moves only with the ticks. */
static u64 time_between_files(void)
{
	u64 now = clock__read(CLOCK_REALTIME);

	while (clock__read(CLOCK_REALTIME_COARSE) <= now)
		usleep(1);
	return now;
}

static void send_new_files(enum piece_kind kind, const char *directory, u64 since)
{
	__cleanup(fts_close_p) FTS *tree = fts_open((char *[]){ (char *)directory, NULL },
						    FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *name = entry->fts_path + strlen(directory) + 1;

		if (entry->fts_info != FTS_F || change_time(entry->fts_statp) <= since)
			continue;
		if (kind == PIECE_NEW_FILE && entry->fts_statp->st_size > (off_t)NEW_FILE_MAX)
			pr_warn("'%s' stays in the guest, since it has more than %lu MiB", name,
				NEW_FILE_MAX / MIB);
		else
			send_file(kind, entry->fts_path, name);
	}
}

int supervisor__run(int (*run)(int argc, char **argv), int argc, char **argv)
{
	int pipes[NR_STREAMS][2], child, status;
	u64 start = time_between_files();
	sigset_t exits;

	status = hotplug__start_cpus(~0ULL) ?: set_up(argv);
	for (int i = 0; i < NR_STREAMS && !status; i++) {
		if (pipe2(pipes[i], O_CLOEXEC) || fcntl(pipes[i][0], F_SETFL, O_NONBLOCK) ||
		    fcntl(pipes[i][0], F_SETPIPE_SZ, PIPE_SIZE) < 0)
			status = pr_errno("the guest cannot make a pipe");
	}
	if (status)
		return status;
	sigemptyset(&exits);
	sigaddset(&exits, SIGCHLD);
	sigprocmask(SIG_BLOCK, &exits, NULL);
	child = fork();
	if (child < 0)
		return pr_errno("the guest cannot start a process");
	if (!child)
		child_main(run, argc, argv, pipes);

	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	status = wait_for_child(child, pipes, &exits);
	kill(-1, SIGKILL);
	relay(pipes);
	send_wanted_modules();
	send_new_files(PIECE_RESULT_FILE, GUEST_RESULTS, 0);
	if (!*argv[SUPERVISOR_ARG_REHEARSAL])
		send_new_files(PIECE_NEW_FILE, GUEST_WORKDIR, start);
	return status;
}

void supervisor__send_result(const char *name, const struct blob *contents)
{
	send_piece(PIECE_RESULT_FILE, name, contents->data, contents->len);
}

/* On a terminal, a program does not keep its lines in a buffer. Returns the child's id. */
static int start_on_terminal(char **command, int *terminal)
{
	struct termios raw = {};
	int child, theirs;

	cfmakeraw(&raw);
	if (openpty(terminal, &theirs, NULL, &raw, NULL) || (child = fork()) < 0)
		return pr_errno("the guest cannot start '%s'", command[0]);
	if (child)
		return child;
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(theirs, STDOUT_FILENO);
	dup2(theirs, STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
	execvp(command[0], command);
	perror(command[0]);
	_exit(127);
}

/* Passes on all output that waits, and keeps its end in @seen. Returns whether it has had @text. */
static bool relay_until(int terminal, const char *text, struct blob *seen)
{
	size_t keep = strlen(text);
	bool found = false;

	seen->data = xreallocarray(seen->data, keep + PIECE_SIZE, 1);
	for (ssize_t len; (len = read(terminal, seen->data + seen->len, PIECE_SIZE)) > 0;) {
		size_t all = seen->len + len;

		send_piece(PIECE_STDERR, "", seen->data + seen->len, len);
		found |= keep && memmem(seen->data, all, text, keep);
		seen->len = MIN(all, keep);
		memmove(seen->data, seen->data + all - seen->len, seen->len);
		if (found)
			break;
	}
	return found;
}

static int wait_until_ready(char **command, const char *ready)
{
	__cleanup(blob__exit) struct blob seen = {};
	int terminal = -1, child = start_on_terminal(command, &terminal), status = 0;
	bool ended = false;

	if (child < 0)
		return child;
	fcntl(terminal, F_SETFL, O_NONBLOCK);
	while (!ended) {
		poll(&(struct pollfd){ terminal, POLLIN, 0 }, 1, RELAY_PERIOD / NSEC_PER_MSEC);
		ended = waitpid(child, &status, WNOHANG) == child;
		if (relay_until(terminal, ready, &seen) && !ended)
			return 0;
	}
	if (WIFSIGNALED(status))
		return pr_err(-EIO, "'%s' was killed by signal %d (%s)", command[0],
			      WTERMSIG(status), strsignal(WTERMSIG(status)));
	if (status)
		return pr_err(-EIO, "'%s' has failed with status %d, so nothing is measured",
			      command[0], WEXITSTATUS(status));
	return 0;
}

int supervisor__run_first(char **argv, char **command, const char *ready)
{
	int err = set_up(argv) ?: wait_until_ready(command, ready);

	kill(-1, SIGSTOP);
	sleep(SETTLING_TIME);
	send_wanted_modules();
	return err;
}
