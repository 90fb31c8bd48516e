// SPDX-License-Identifier: GPL-2.0-only
#include "vm/supervisor.h"

#include <ctype.h>
#include <fcntl.h>
#include <fts.h>
#include <net/if.h>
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
#include "base/text.h"
#include "vm/init.h"

/*
 * Output waits in large pipes, and nobody sleeps on them. So a write costs the command no context
 * switch, and the console's interrupts come only while we have the CPU.
 */
#define RELAY_PERIOD (200 * NSEC_PER_MSEC)
#define PIPE_SIZE    (4 * MIB)
#define NR_STREAMS   (PIECE_RESULTS + 1)
#define PIECE_SIZE   16384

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

char *piece__encode(const char *data, size_t len)
{
	char *text = xcalloc(3 * len + 1, 1), *out = text;

	for (const u8 *in = (const u8 *)data; in < (const u8 *)data + len; in++) {
		if (*in < ' ' || *in > '~' || *in == '%')
			out += sprintf(out, "%%%02x", *in);
		else
			*out++ = (char)*in;
	}
	return text;
}

struct blob piece__decode(const char *text)
{
	struct blob bytes = { xcalloc(strlen(text) + 1, 1), 0 };

	for (; *text; text++) {
		char byte = *text;

		if (byte == '%' && isxdigit((u8)text[1]) && isxdigit((u8)text[2])) {
			byte = (char)strtoul((char[]){ text[1], text[2], '\0' }, NULL, 16);
			text += 2;
		}
		bytes.data[bytes.len++] = byte;
	}
	return bytes;
}

static void send_piece(enum piece_kind kind, const char *name, const char *data, size_t len)
{
	__free char *name_text = piece__encode(name, strlen(name));
	__free char *text = piece__encode(data, len);

	init__send(json_pack("[i s s]", kind, name_text, text));
}

static void write_file(const char *path, const char *text)
{
	__close int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0755);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		pr_debug("cannot write '%s': %m", path);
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
	glob_t links;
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
	globfree(&links);
	return err;
}

static int set_up(const char *search_path)
{
	mount_file_systems();
	bring_loopback_up();
	write_file(MODPROBE, MODPROBE_SCRIPT);
	write_file("/proc/sys/kernel/modprobe", MODPROBE);
	clearenv();
	setenv("PATH", search_path, 1);
	setenv("HOME", "/root", 1);
	setenv("LD_LIBRARY_PATH", GUEST_COMMAND_LIBRARIES, 1);
	if (chdir(GUEST_WORKDIR))
		return pr_errno("the guest has no working directory");
	return load_modules();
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

/* What came from the host has no date. */
static void send_new_files(enum piece_kind kind, const char *directory)
{
	FTS *tree = fts_open((char *[]){ (char *)directory, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		const char *name = entry->fts_path + strlen(directory) + 1;

		if (entry->fts_info != FTS_F || !entry->fts_statp->st_mtime)
			continue;
		if (kind == PIECE_NEW_FILE && entry->fts_statp->st_size > (off_t)NEW_FILE_MAX)
			pr_warn("'%s' stays in the guest, since it has more than %lu MiB", name,
				NEW_FILE_MAX / MIB);
		else
			send_file(kind, entry->fts_path, name);
	}
	if (tree)
		fts_close(tree);
}

int supervisor__run(int (*run)(int argc, char **argv), int argc, char **argv)
{
	int pipes[NR_STREAMS][2], child, status = set_up(argv[SUPERVISOR_ARG_PATH]);
	sigset_t exits;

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
	send_new_files(PIECE_RESULT_FILE, GUEST_RESULTS);
	send_new_files(PIECE_NEW_FILE, GUEST_WORKDIR);
	if (fs__exists(WANTED_MODULES))
		send_file(PIECE_MODULES, WANTED_MODULES, "");
	return status;
}
