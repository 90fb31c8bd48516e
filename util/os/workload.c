// SPDX-License-Identifier: GPL-2.0-only
#include "os/workload.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/prctl.h>

#include "base/files_in_use.h"
#include "base/log.h"
#include "base/privilege.h"

#define GRACE_SECONDS 5

/* In a process group of its own, it does not get the terminal's Ctrl-C. */
static bool detach(const struct workload_io *io, int parent)
{
	int input = open("/dev/null", O_RDONLY | O_CLOEXEC);

	for (size_t i = 0; i < ARRAY_SIZE(io->keep); i++) {
		if (io->keep[i] && fcntl(io->keep[i], F_SETFD, 0))
			return false;
	}
	return !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == parent && !setpgid(0, 0) &&
	       dup2(input, STDIN_FILENO) >= 0 && dup2(io->output, STDOUT_FILENO) >= 0 &&
	       dup2(io->output, STDERR_FILENO) >= 0;
}

static __attribute__((noreturn)) void child_main(char *const *argv, const struct workload_io *io,
						 int parent, int go_fd, int error_fd)
{
	char go;

	privilege__restore_fd_limit();
	if (read(go_fd, &go, 1) != 1)
		_exit(STATUS_FAILED);
	signals__restore();
	if (!io || detach(io, parent))
		execvp(argv[0], argv);
	_exit(write(error_fd, &errno, sizeof(errno)) < 0 ? STATUS_FAILED : 127);
}

int workload__prepare(struct workload *workload, char *const *argv, const struct workload_io *io)
{
	int go[2] = { -1, -1 }, error[2] = { -1, -1 }, parent = getpid();
	int err = strchr(argv[0], '/') ? files__note_input(argv[0]) : 0, pid;

	if (err)
		return err;
	pid = pipe2(go, O_CLOEXEC) || pipe2(error, O_CLOEXEC) ? -1 : fork();
	err = pid < 0 ? pr_errno("cannot start '%s'", argv[0]) : 0;
	if (!pid) {
		close(go[1]);
		child_main(argv, io, parent, go[0], error[1]);
	}
	close_fd(&go[0]);
	close_fd(&error[1]);
	if (err) {
		close_fd(&go[1]);
		close_fd(&error[0]);
		return err;
	}
	*workload = (struct workload){ argv, pid, .go_fd = go[1], .error_fd = error[0],
				       .quiet = !!io };
	return 0;
}

int workload__watch(const struct workload *workload, struct loop *loop)
{
	if (workload->pid && loop__watch_process(loop, workload->pid))
		return pr_errno("cannot watch '%s'", workload->argv[0]);
	return 0;
}

int workload__exec(struct workload *workload)
{
	int err = 0;

	if (write(workload->go_fd, "", 1) != 1)
		err = errno;
	close_fd(&workload->go_fd);
	if (!err && read(workload->error_fd, &err, sizeof(err)) <= 0)
		return 0;
	return -err;
}

int workload__start(struct workload *workload)
{
	int err = workload__exec(workload);

	return err ? pr_err(err, "cannot run '%s': %s", workload->argv[0], strerror(-err)) : 0;
}

static bool reap(struct workload *workload, int flags)
{
	int status, signal;

	if (workload->reaped || waitpid(workload->pid, &status, flags) != workload->pid)
		return workload->reaped;
	signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	workload->reaped = true;
	workload->status = signal ? 128 + signal : WEXITSTATUS(status);
	/* Whoever has pressed Ctrl-C knows it. */
	if (signal && signal != SIGINT && !workload->quiet)
		pr_warn("'%s' was killed by signal %d (%s)", workload->argv[0], signal,
			strsignal(signal));
	return true;
}

bool workload__poll(struct workload *workload)
{
	return workload->pid && reap(workload, WNOHANG);
}

void workload__stop(struct workload *workload, int signal)
{
	__close int pidfd = -1;

	if (!workload->pid || workload__poll(workload))
		return;
	pidfd = (int)syscall(SYS_pidfd_open, workload->pid, 0);
	workload->quiet |= signal != 0;
	kill(workload->pid, signal);
	if (poll(&(struct pollfd){ .fd = pidfd, .events = POLLIN }, 1, GRACE_SECONDS * 1000) == 0 &&
	    !workload__poll(workload)) {
		pr_warn("'%s' has not ended within %d seconds, and is killed", workload->argv[0],
			GRACE_SECONDS);
		workload->quiet = true;
		kill(workload->pid, SIGKILL);
	}
	reap(workload, 0);
}

void workload__exit(struct workload *workload)
{
	if (!workload->pid)
		return;
	close_fd(&workload->go_fd);
	close_fd(&workload->error_fd);
	workload__stop(workload, SIGTERM);
}

int workload__shell(const char *line)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)line, NULL };
	__cleanup(workload__exit) struct workload shell = {};
	__cleanup(loop__exit) struct loop loop = {};
	int event = first_of(workload__prepare(&shell, argv, NULL), loop__init(&loop),
			     workload__watch(&shell, &loop), workload__start(&shell),
			     loop__wait(&loop));

	if (event < 0)
		return event;
	workload__stop(&shell, loop__signal_for_child(&loop));
	return event == LOOP_SIGNAL ? -EINTR : shell.status;
}

int workload__capture(const char *const *argv, struct blob *output, size_t limit)
{
	__cleanup(workload__exit) struct workload tool = {};
	__close int fd = memfd_create("output", MFD_CLOEXEC);
	__free char *path = xasprintf("/proc/self/fd/%d", fd);
	int err;

	if (fd < 0)
		return pr_errno("cannot start '%s'", argv[0]);
	signals__hold();
	err = workload__prepare(&tool, (char *const *)argv, &(struct workload_io){ .output = fd });
	err = err ?: workload__start(&tool);
	if (err)
		return err;
	reap(&tool, 0);
	return blob__read(output, path, "output", limit) ?: tool.status;
}
