// SPDX-License-Identifier: GPL-2.0-only
/*
 * The keeper is a subreaper, so no process of the agent gets away by becoming a daemon. It ends
 * them all when its pipe from us closes, and so also if we are killed.
 */
#include "session/overhead/agent.h"

#include <fcntl.h>
#include <paths.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "os/loop.h"

#define TAIL_BYTES 2048
#define TAIL_LINES 10

/* The keeper's last words. */
struct ending {
	int status;
	bool killed;
};

struct keeper {
	int shell;
	int exits_fd;
	struct ending ending;
};

struct process {
	int pid, parent;
};

static int parent_of(int pid)
{
	__free char *stat = fs__read("/proc/%d/stat", pid);
	const char *end_of_name = stat ? strrchr(stat, ')') : NULL;

	return end_of_name ? (int)strtol(end_of_name + strlen(") S "), NULL, 10) : 0;
}

static void list_descendants(int root, pid_list_t *pids)
{
	__cleanup(closedir_p) DIR *proc = opendir("/proc");
	VEC(struct process) all = {};
	u64 pid;

	for (struct dirent *entry; proc && (entry = readdir(proc));) {
		if (!text__to_u64(entry->d_name, 10, &pid))
			*vec__push(&all) = (struct process){ (int)pid, parent_of((int)pid) };
	}
	for (size_t next = 0;; root = pids->items[next++]) {
		vec__for_each(&all, process) {
			if (process->parent != root)
				continue;
			*vec__push(pids) = process->pid;
			process->parent = 0;
		}
		if (next == pids->nr)
			break;
	}
	vec__free(&all);
}

static void signal_descendants(int signal)
{
	pid_list_t pids = {};

	list_descendants(getpid(), &pids);
	vec__for_each(&pids, pid)
		kill(*pid, signal);
	vec__free(&pids);
}

/* Returns whether there is no process left, after waiting for one to exit or for @fd. */
static bool reap(struct keeper *keeper, int fd, int timeout_ms)
{
	struct pollfd fds[] = { { keeper->exits_fd, POLLIN, 0 }, { fd, POLLIN, 0 } };
	struct signalfd_siginfo info;
	int pid, status;

	poll(fds, ARRAY_SIZE(fds), timeout_ms);
	while (read(keeper->exits_fd, &info, sizeof(info)) > 0)
		;
	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (pid == keeper->shell)
			keeper->ending.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
								      WEXITSTATUS(status);
	}
	return pid < 0;
}

static void keep(struct keeper *keeper, int go_fd)
{
	u64 deadline;

	while (!fd__is_ready(go_fd, POLLIN)) {
		if (reap(keeper, go_fd, -1))
			return;
	}
	signal_descendants(SIGTERM);
	signal_descendants(SIGCONT);
	deadline = clock__now() + AGENT_GRACE_SECONDS * NSEC_PER_SEC;
	while (!reap(keeper, -1, 100)) {
		keeper->ending.killed = clock__now() > deadline;
		if (keeper->ending.killed)
			signal_descendants(SIGKILL);
	}
}

static __attribute__((noreturn)) void run_shell(const char *command, int output_fd)
{
	privilege__restore_fd_limit();
	signals__restore();
	dup2(open(_PATH_DEVNULL, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output_fd, STDOUT_FILENO);
	dup2(output_fd, STDERR_FILENO);
	execl(_PATH_BSHELL, "sh", "-c", command, NULL);
	perror(_PATH_BSHELL);
	_exit(127);
}

/* In a process group of its own, the agent does not get the terminal's Ctrl-C. */
static __attribute__((noreturn)) void keeper_main(const struct agent *agent, int go_fd, int end_fd)
{
	struct keeper keeper = { .ending.status = 127 };
	sigset_t exits;
	char go;

	setpgid(0, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigemptyset(&exits);
	sigaddset(&exits, SIGCHLD);
	sigprocmask(SIG_BLOCK, &exits, NULL);
	keeper.exits_fd = signalfd(-1, &exits, SFD_CLOEXEC | SFD_NONBLOCK);
	keeper.shell = read(go_fd, &go, 1) == 1 ? fork() : -1;
	if (!keeper.shell)
		run_shell(agent->command, agent->output_fd);
	if (keeper.shell > 0)
		keep(&keeper, go_fd);
	_exit(write(end_fd, &keeper.ending, sizeof(keeper.ending)) < 0);
}

/* Its output goes to memory: a pipe would have it wake us, and that would count as its cost. */
int agent__prepare(struct agent *agent, const char *command)
{
	int go[2] = { -1, -1 }, end[2] = { -1, -1 }, pid = -1, err;

	signals__hold();
	*agent = (struct agent){ command, .output_fd = memfd_create("agent", MFD_CLOEXEC) };
	if (agent->output_fd >= 0 && !fcntl(agent->output_fd, F_SETFL, O_APPEND) &&
	    !pipe2(go, O_CLOEXEC) && !pipe2(end, O_CLOEXEC))
		pid = fork();
	err = pid < 0 ? pr_errno("cannot start the agent") : 0;
	if (!pid) {
		close(go[1]);
		keeper_main(agent, go[0], end[1]);
	}
	close_fd(&go[0]);
	close_fd(&end[1]);
	agent->keeper = MAX(pid, 0);
	agent->go_fd = go[1];
	agent->end_fd = end[0];
	return err;
}

int agent__start(struct agent *agent)
{
	return write(agent->go_fd, "", 1) == 1 ? 0 : pr_errno("cannot start the agent");
}

/* Returns whether that took SIGKILL. */
static bool end(struct agent *agent)
{
	struct ending ending = { .status = STATUS_FAILED };

	close_fd(&agent->go_fd);
	if (!agent->keeper)
		return false;
	if (read(agent->end_fd, &ending, sizeof(ending)) != sizeof(ending))
		pr_warn("the process that keeps the agent was killed, so the agent may still run");
	waitpid(take(agent->keeper, 0), NULL, 0);
	agent->status = ending.status;
	return ending.killed;
}

int agent__stop(struct agent *agent)
{
	if (!end(agent))
		return 0;
	agent__show_output(agent);
	return pr_err(
		-ETIMEDOUT,
		"the agent has not ended within %d seconds of SIGTERM, and was killed" HINT
		"it has to end on SIGTERM, since a killed agent may leave its programs attached",
		AGENT_GRACE_SECONDS);
}

void agent__exit(struct agent *agent)
{
	if (!agent->command)
		return;
	end(agent);
	close_fd(&agent->end_fd);
	close_fd(&agent->output_fd);
}

int agent__check(struct agent *agent, const char *when)
{
	if (!fd__is_ready(agent->end_fd, POLLIN))
		return 0;
	end(agent);
	agent__show_output(agent);
	/* Its shell reports a signal in this way too. */
	if (agent->status > 128 && agent->status - 128 < NSIG)
		return pr_err(
			-ESRCH,
			"the agent has exited with status %d %s, which stands for a signal (%s)",
			agent->status, when, strsignal(agent->status - 128));
	return pr_err(-ESRCH,
		      "the agent has exited with status %d %s" HINT
		      "it has to run until it gets SIGTERM",
		      agent->status, when);
}

static size_t output_size(const struct agent *agent)
{
	struct stat st;

	return fstat(agent->output_fd, &st) ? 0 : st.st_size;
}

bool agent__has_printed(struct agent *agent, const char *text)
{
	size_t size = output_size(agent), len = strlen(text);
	size_t from = MIN(agent->searched - MIN(agent->searched, len), size);
	__free char *news = xcalloc(size - from + 1, 1);
	ssize_t got = pread(agent->output_fd, news, size - from, (off_t)from);

	agent->searched = size;
	return got > 0 && memmem(news, got, text, len);
}

void agent__show_output(const struct agent *agent)
{
	size_t size = output_size(agent);
	char tail[TAIL_BYTES + 1] = "", *rest;
	ssize_t got = pread(agent->output_fd, tail, TAIL_BYTES,
			    (off_t)(size - MIN(size, TAIL_BYTES)));
	str_list_t lines = {};

	for (ssize_t i = 0; i < got; i++)
		tail[i] = (char)(tail[i] ?: ' ');
	for (char *line = strtok_r(tail, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		*vec__push(&lines) = line;
	for (size_t i = lines.nr - MIN(lines.nr, TAIL_LINES); i < lines.nr; i++)
		log__print(LOG_ERROR, "agent: %s", lines.items[i]);
	vec__free(&lines);
}

void agent__list_processes(const struct agent *agent, pid_list_t *pids)
{
	pids->nr = 0;
	list_descendants(agent->keeper, pids);
}
