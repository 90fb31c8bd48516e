// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each kernel has a child process, which measures as if there were no other. All that it prints
 * goes into files in memory, and so do its results. We pass those on in the order of the kernels,
 * so the output does not depend on which guest is quicker.
 */
#include "session/kernels.h"

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/replace.h"
#include "os/loop.h"
#include "results/kernels/list.h"
#include "results/kernels/rows.h"
#include "results/saved.h"

/* With one, three kernels on two cores would leave a core idle for half of the time. */
#define GUESTS_PER_CPU 2
#define QEMU_MIB       256 /* beyond the guest's own memory */
#define STREAM_MAX     (1024 * MIB)

enum stream {
	STREAM_STDOUT,
	STREAM_STDERR,
	STREAM_ROWS,
	STREAM_RESULTS,
	NR_STREAMS
};

struct child {
	const char *kernel;
	pid_t pid; /* 0 unless it has to be waited for */
	int fds[NR_STREAMS];
};

struct runner {
	const struct kernel_job *job;
	VEC(struct child) children;
	struct results *results;
	bool interrupted, incomplete;
};

static long available_mib(void)
{
	long mib = fs__read_field("MemAvailable:", 0, "/proc/meminfo") / 1024, limit;

	/* That is the limit of the container that we may be in. */
	if (!fs__read_long(&limit, "%s/fs/cgroup/memory.max", fs__sysfs()))
		mib = MIN(mib, limit / (long)MIB);
	return mib;
}

static size_t guests_at_once(const struct vm_config *vm)
{
	cpu_set_t cpus;
	long nr = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);

	return MAX(MIN(nr * GUESTS_PER_CPU, available_mib() / (vm->memory + QEMU_MIB)), 1);
}

static int run_child(const struct kernel_job *job, const struct child *child)
{
	struct output_config rows = { .log_fd = child->fds[STREAM_ROWS] };
	struct results results = {};
	int status;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	dup2(child->fds[STREAM_STDOUT], STDOUT_FILENO);
	dup2(child->fds[STREAM_STDERR], STDERR_FILENO);
	log__locate((struct log_location){ .source = child->kernel });
	if (output__open(&job->printer->output, &rows, false))
		return STATUS_FAILED;
	job->vm->kernel = child->kernel;
	status = job->measure(job, &results);
	if (results.environment[ENV_KERNEL] &&
	    json_dumpfd(results__to_json(&results), child->fds[STREAM_RESULTS], JSON_COMPACT))
		return pr_err(STATUS_FAILED, "cannot keep the results: %m");
	return status;
}

static int start(struct runner *runner, const char *kernel)
{
	struct child *child = vec__push(&runner->children);

	child->kernel = kernel;
	memset(child->fds, -1, sizeof(child->fds));
	for (int i = 0; i < NR_STREAMS; i++) {
		child->fds[i] = memfd_create("output", MFD_CLOEXEC);
		if (child->fds[i] < 0)
			return pr_errno("cannot keep the output for '%s'", kernel);
	}
	fflush(NULL);
	child->pid = fork();
	if (!child->pid)
		_exit(run_child(runner->job, child));
	if (child->pid > 0)
		return 0;
	child->pid = 0;
	return pr_errno("cannot start a process for '%s'", kernel);
}

static void interrupt(struct runner *runner)
{
	runner->interrupted = true;
	vec__for_each(&runner->children, child) {
		if (child->pid)
			kill(child->pid, SIGTERM);
	}
}

/* Returns its exit status. */
static int wait_for(struct runner *runner, struct child *child)
{
	__cleanup(loop__exit) struct loop loop;
	int err = loop__init(&loop) ?: loop__watch_process(&loop, child->pid);
	int event = 0, status = 0;

	while (!err && event >= 0 && event != LOOP_EXITED) {
		event = loop__wait(&loop);
		if (event == LOOP_SIGNAL)
			interrupt(runner);
	}
	waitpid(take(child->pid, 0), &status, 0);
	if (WIFSIGNALED(status))
		return pr_err(STATUS_FAILED, "the measurement on '%s' has ended by a signal: %s",
			      child->kernel, strsignal(WTERMSIG(status)));
	return WEXITSTATUS(status);
}

static int take_stream(struct child *child, enum stream stream, struct blob *text)
{
	__free char *path = xasprintf("/proc/self/fd/%d", child->fds[stream]);

	return blob__read(text, path, "output of a guest", STREAM_MAX);
}

static int pass_on(struct child *child, enum stream stream, int fd)
{
	__cleanup(blob__exit) struct blob text = {};
	int err = take_stream(child, stream, &text);

	/* A reader that has gone does not end the measurement. */
	file__write_all(fd, text.data, text.len);
	return err;
}

static int take_results(struct child *child, struct results *results)
{
	__cleanup(blob__exit) struct blob text = {};
	int err = take_stream(child, STREAM_RESULTS, &text);

	return err || !text.len ? err : results__parse(results, &text, child->kernel);
}

static void print_text(FILE *out, void *text)
{
	fputs(text, out);
}

static int print_rows(struct printer *printer, struct child *child, const char *release)
{
	__cleanup(blob__exit) struct blob text = {};
	int err = take_stream(child, STREAM_ROWS, &text);
	struct kernel_rows rows = { release, print_text, text.data, printer->config->json,
				    .separator = printer->config->separator };

	if (!err && text.len)
		err = output__print(&printer->output, kernel_rows__print, &rows);
	return err == -EPIPE ? 0 : err;
}

static int finish(struct runner *runner, struct child *child)
{
	__cleanup(results__exit) struct results results = {};
	int status = wait_for(runner, child);
	int err = first_of(pass_on(child, STREAM_STDOUT, STDOUT_FILENO),
			   pass_on(child, STREAM_STDERR, STDERR_FILENO),
			   take_results(child, &results));
	const char *release = results.environment[ENV_KERNEL];

	err = err ?: print_rows(runner->job->printer, child, release ?: child->kernel);
	if (!err && release && results__find_kernel(runner->results, release))
		status = pr_err(STATUS_USAGE,
				"'%s' is Linux %s, and so is an earlier --kernel" HINT
				"results go by the release; measure each of the two by itself",
				child->kernel, release);
	else if (!err && release) {
		results__add_kernel(runner->results, &results);
		return status;
	}
	runner->incomplete = true;
	return status ?: STATUS_FAILED;
}

int kernel_job__run(const struct kernel_job *job, struct results *results)
{
	const str_list_t *kernels = &job->vm->kernels;
	struct runner runner = { job, .results = results };
	size_t at_once;
	int status = 0;

	job->vm->kernel = kernels->nr ? kernels->items[0] : NULL;
	if (kernels->nr < 2)
		return job->measure(job, results);

	signals__hold();
	at_once = guests_at_once(job->vm);
	for (size_t done = 0; done < kernels->nr; done++) {
		while (!runner.interrupted &&
		       runner.children.nr < MIN(done + at_once, kernels->nr)) {
			if (start(&runner, kernels->items[runner.children.nr]))
				interrupt(&runner);
		}
		if (done < runner.children.nr && runner.children.items[done].pid) {
			int own = finish(&runner, &runner.children.items[done]);

			status = status ?: own;
		}
	}
	vec__for_each(&runner.children, child) {
		for (int i = 0; i < NR_STREAMS; i++)
			close_fd(&child->fds[i]);
	}
	vec__free(&runner.children);
	if (!runner.interrupted && !runner.incomplete)
		return status;
	results__exit(results);
	return status ?: STATUS_FAILED;
}
