// SPDX-License-Identifier: GPL-2.0-only
#include "vm/vm.h"

#include <sys/wait.h>

#include "base/blob.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/loop.h"
#include "vm/init.h"

/* A file is in the archive, is unpacked and is read, and the root may only fill half of the RAM. */
#define MEMORY_PER_BYTE 4

#define LINE_MAX_LEN (256 * MIB)
#define MIN_CPU_TIME (20 * NSEC_PER_MSEC)
#define OTHER_LINES  8
#define INIT_KILLED  "kill init! exitcode="

/* A guest that has run out of memory is tried with up to so many times as much, each for so long. */
#define MAX_GROWTH    32
#define TRIAL_SECONDS 15

#define REHEARSAL_MEMORY 1536 /* MiB, for the files that it fetches */

enum lack {
	OUT_OF_MEMORY = 1, /* the kernel has stopped for it */
	MEMORY_REFUSED,	   /* the command has said that it got none, and has failed */
};

/* Reads the guest's serial console. vm/init.h describes the messages. */
struct listener {
	struct vm_client *client;
	struct qemu qemu;
	struct loop loop;
	long timeout;
	u64 heard_at, checked_at; /* in QEMU's CPU time */
	VEC(char) line;
	VEC(char *) other_lines; /* the first lines that are not messages */
	bool done;
	bool trial;   /* only to see if the memory is enough: it is silent, and has one timeout */
	bool refused; /* something in the guest has said that it got no memory */
};

static const char *text_at(const json_t *message, size_t index)
{
	return json_string_value(json_array_get(message, index));
}

static void pass_on_log(const json_t *message)
{
	enum log_level level = (int)json__number_at(message, 1) & LOG_DEBUG;
	const char *text = json__text_at(message, 2), *hint = text_at(message, 3);

	if (hint)
		log__print(level, "%s" HINT "%s", text, hint);
	else
		log__print(level, "%s", text);
}

static void restart_deadline(struct listener *listener)
{
	listener->loop.deadline.next = clock__now() + listener->timeout * NSEC_PER_SEC;
	listener->heard_at = listener->checked_at = clock__cpu_time(listener->qemu.process.pid);
}

/* A busy host slows the guest down, so a guest that is working gets the timeout in CPU time. */
static bool extend_deadline(struct listener *listener)
{
	u64 timeout = listener->timeout * NSEC_PER_SEC;
	u64 now = clock__cpu_time(listener->qemu.process.pid), used = now - listener->heard_at;

	if (used >= timeout || now < listener->checked_at + MIN_CPU_TIME)
		return false;
	listener->checked_at = now;
	listener->loop.deadline.next = clock__now() + MAX(timeout - used, NSEC_PER_SEC);
	return true;
}

static int take_message(struct listener *listener, const char *line)
{
	json_auto_t *message = json_loads(line, 0, NULL);
	struct watcher *watcher = listener->client->watcher;
	const char *what = text_at(message, 0);

	if (!what)
		return pr_err(-EIO, "the guest's answer is garbled: %.200s", line);
	listener->refused |= !!strstr(line, strerror(ENOMEM));
	listener->done = streq(what, "done");
	if (listener->done)
		listener->client->status = (int)json__number_at(message, 1);
	if (listener->trial)
		return 0;
	restart_deadline(listener);
	if (streq(what, "progress") && watcher)
		return watcher->progress(watcher, json__text_at(message, 1),
					 json__number_at(message, 2));
	if (streq(what, "data"))
		return listener->client->receive(listener->client, json_array_get(message, 1));
	if (streq(what, "log") && !listener->client->rehearsal)
		pass_on_log(message);
	return 0;
}

/* The kernel's own account of these starts with whatever else it has had to say since it booted. */
static int check_panic(const char *line)
{
	const char *init_status = strstr(line, INIT_KILLED);
	int signal = init_status ? WTERMSIG(strtol(init_status + strlen(INIT_KILLED), NULL, 16)) :
				   0;

	if (signal)
		return pr_err(-EIO, "perf-bpf was killed in the guest by signal %d (%s)", signal,
			      strsignal(signal));
	return strstr(line, "Kernel panic") && strstr(line, " memory") ? OUT_OF_MEMORY : 0;
}

static int end_line(struct listener *listener)
{
	const char *line, *message;

	*vec__push(&listener->line) = '\0';
	listener->line.nr = 0;
	line = text__trim(listener->line.items);
	message = strstr(line, MESSAGE_MARK);
	if (message)
		return take_message(listener, message + strlen(MESSAGE_MARK));
	if (!*line)
		return 0;
	pr_debug("guest: %s", line);
	/* The cause of a panic comes first, and a long trace after it. */
	if (listener->other_lines.nr < OTHER_LINES)
		*vec__push(&listener->other_lines) = xstrdup(line);
	return check_panic(line);
}

static int explain_failure(struct listener *listener, const char *what, const char *hint)
{
	if (listener->trial || listener->client->rehearsal)
		return -EIO;
	end_line(listener);
	vec__for_each(&listener->other_lines, line)
		log__print(LOG_ERROR, "guest: %s", *line);
	return pr_err(-EIO, "the guest %s" HINT "%s", what, hint);
}

static int read_output(struct listener *listener)
{
	char chunk[BUFSIZ];
	ssize_t got = read(listener->qemu.output, chunk, sizeof(chunk));
	int err = 0;

	if (got <= 0)
		return explain_failure(
			listener, "has ended without an answer",
			"its kernel needs BPF, an initramfs and the serial console built in; -v shows all that it said");
	for (ssize_t i = 0; i < got && !err && !listener->done; i++) {
		if (chunk[i] == '\n')
			err = end_line(listener);
		else if (listener->line.nr < LINE_MAX_LEN)
			*vec__push(&listener->line) = chunk[i];
	}
	/* A long message takes its time, and the guest is not silent meanwhile. */
	if (listener->line.nr > BUFSIZ)
		restart_deadline(listener);
	return err;
}

/* The trace is no sign of life, since a guest that hangs goes on executing too. */
static int read_input(struct listener *listener)
{
	struct tap *tap = listener->qemu.tap;
	int result = tap && fd__is_ready(tap->fd, POLLIN) ? tap__read(tap) : 1;

	if (result < 0)
		return result;
	if (!result)
		loop__forget_input(&listener->loop, take_ptr(listener->qemu.tap)->fd);
	return fd__is_ready(listener->qemu.output, POLLIN) ? read_output(listener) : 0;
}

static int listen_to(struct listener *listener)
{
	__free char *silence = xasprintf("has not answered for %ld s", listener->timeout);
	struct watcher *watcher = listener->client->watcher;
	int err = loop__init(&listener->loop);

	loop__watch_input(&listener->loop, listener->qemu.output);
	if (listener->qemu.tap)
		loop__watch_input(&listener->loop, listener->qemu.tap->fd);
	restart_deadline(listener);
	if (!err && watcher)
		err = watcher->progress(watcher, "(starting the guest)", 0);
	while (!err && !listener->done) {
		int event = loop__wait(&listener->loop);

		if (event == LOOP_INPUT)
			err = read_input(listener);
		else if (event == LOOP_DEADLINE && !extend_deadline(listener))
			err = explain_failure(
				listener, silence,
				listener->client->silence_hint ?:
					"if a program takes so long to verify, raise --guest-timeout; or try another kernel");
		else
			err = event == LOOP_SIGNAL ? -EINTR : MIN(event, 0);
	}
	return err;
}

static void listener__exit(struct listener *listener)
{
	vec__free_all(&listener->other_lines, free);
	vec__free(&listener->line);
	loop__exit(&listener->loop);
	qemu__stop(&listener->qemu);
}

/* libbpf reads the config for programs that have __kconfig variables. */
static int add_kernel_config(struct vm *vm)
{
	__free char *path = kernel_image__find_config(&vm->kernel);

	return path ? initramfs__copy(&vm->files, GUEST_CONFIG, path, SIZE_MAX) : 0;
}

/* Tests name a build for another architecture. */
static const char *other_program(void)
{
	return secure_getenv("PERF_BPF_GUEST_PROGRAM");
}

static int add_init(struct initramfs *initramfs)
{
	if (initramfs__has(initramfs, "/init"))
		return 0;
	return other_program() ? initramfs__copy(initramfs, "/init", other_program(), SIZE_MAX) :
				 initramfs__add_self(initramfs);
}

int vm__init(struct vm *vm, const struct vm_config *config)
{
	const char *program = other_program();
	int err;

	*vm = (struct vm){ config, .machine = machine__for_program(program ?: "/proc/self/exe") };
	if (!vm->machine)
		return -ENOENT;
	vm->cpu = vm->machine->cpu;
	err = kernel_image__open(&vm->kernel, vm->machine, config->kernel);
	return first_of(err, initramfs__init(&vm->files), add_kernel_config(vm));
}

/* Returns 0, a negative errno, or an enum lack. */
static int boot(struct vm *vm, struct vm_client *client, long memory, bool trial)
{
	__cleanup(listener__exit) struct listener listener = {
		.client = client,
		.timeout = trial ? TRIAL_SECONDS : vm->config->timeout,
		.trial = trial,
	};
	const struct qemu_guest guest = {
		.machine = vm->machine,
		.cpu = vm->cpu,
		.nr_cpus = vm->config->cpus ?: 1,
		.needs_hooks = vm->needs_hooks,
		.needs_timers = vm->needs_timers,
		.kernel = vm->kernel.boot_path,
		.timeout = listener.timeout,
		.initramfs_fd = fileno(vm->files.file),
		/* It grows in large steps, so that two runs nearly always get the same machine. */
		.memory = memory + MEMORY_PER_BYTE * (vm->files.size / (32 * MIB)) * 32,
	};
	int err = qemu__start(&listener.qemu, &guest, client->tap) ?: listen_to(&listener);

	return !err && listener.refused && client->status ? MEMORY_REFUSED : err;
}

/* Nothing tells how much a guest would have needed but running it again. */
static void suggest_memory(struct vm *vm)
{
	long on_host = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / (long)MIB;
	long most = MIN(MAX_GROWTH * vm->config->memory, on_host / 2);
	long memory = 2 * vm->config->memory;
	int err = -EIO;

	for (; memory <= most; memory *= 2) {
		err = boot(vm, &(struct vm_client){}, memory, true);
		if (err <= 0)
			break;
	}
	log__print(LOG_ERROR, "the guest has run out of memory; --memory %ld %s enough", memory,
		   err ? "may be" : "is");
}

int vm__run(struct vm *vm, const char *const *argv, struct vm_client *client)
{
	long memory = vm->config->memory + (client->rehearsal ? REHEARSAL_MEMORY : 0);
	int err;

	for (int i = 0; argv[i]; i++) {
		__free char *path = xasprintf(GUEST_ARG_FMT, i);

		initramfs__add_file(&vm->files, path, argv[i], strlen(argv[i]));
	}
	err = first_of(add_init(&vm->files), initramfs__finish(&vm->files),
		       boot(vm, client, memory, false));
	if (err <= 0)
		return err;
	if (client->rehearsal)
		return err == OUT_OF_MEMORY ? -EIO : 0;
	suggest_memory(vm);
	return err == OUT_OF_MEMORY ? -ENOMEM : 0;
}

void vm__exit(struct vm *vm)
{
	initramfs__exit(&vm->files);
	kernel_image__close(&vm->kernel);
}
