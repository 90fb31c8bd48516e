// SPDX-License-Identifier: GPL-2.0-only
/*
 * The log of all paths takes a hundred bytes or more for each of up to a million instructions, and
 * the kernel writes it within one system call. So the buffer is only address space. A second thread
 * makes the call, while this one reads a little behind the verifier, and gives each part back to the
 * kernel when it has read it. A part is finished when the one after the next has been begun, since
 * a log of all paths never takes back more than a line.
 */
#include "bench/verifier/verification.h"

#include <bpf/bpf.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/log.h"

#define LOG_SIZE      (1024 * MIB - 1) /* the most that the kernel takes */
#define PART_SIZE     (64 * 1024UL)
#define MAPPING_SIZE  (LOG_SIZE + 3 * PART_SIZE)
#define READ_INTERVAL (10 * NSEC_PER_MSEC)

struct load {
	struct load_request request;
	struct loaded loaded;
	int err;
	size_t read; /* of the log */
};

/* A log that goes round is turned to its start at the end, which would fill all of the buffer. */
static u32 log_level(void)
{
	static const struct bpf_insn empty[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						 { .code = BPF_JMP | BPF_EXIT } };
	char log[1024];
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .log_level = VERIFIER_LOG_STATS | VERIFIER_LOG_FIXED,
		    .log_buf = log, .log_size = sizeof(log));
	__close int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, NULL, "GPL", empty,
				       ARRAY_SIZE(empty), &opts);

	return VERIFIER_LOG_ALL_PATHS | (fd < 0 ? 0 : VERIFIER_LOG_FIXED);
}

static void *load_program(void *ctx)
{
	struct load *load = ctx;

	load->err = loaded__init(&load->loaded, &load->request);
	return NULL;
}

static void read_finished_parts(struct load *load, struct verifier_log *log)
{
	char *part = load->request.log.buffers + load->read;

	for (; __atomic_load_n(part + 2 * PART_SIZE, __ATOMIC_ACQUIRE); part += PART_SIZE) {
		verifier_log__read(log, part, PART_SIZE);
		/* libbpf looks into the log of a load that has failed, and needs some text there. */
		if (load->read)
			madvise(part, PART_SIZE, MADV_DONTNEED);
		load->read += PART_SIZE;
	}
}

static bool has_ended(pthread_t thread)
{
	u64 until = clock__read(CLOCK_REALTIME) + READ_INTERVAL;

	return !pthread_timedjoin_np(
		thread, NULL,
		&(struct timespec){ (time_t)(until / NSEC_PER_SEC), (long)(until % NSEC_PER_SEC) });
}

static int load_and_read(struct load *load, struct verifier_log *log, struct watcher *watcher)
{
	char *buffer = load->request.log.buffers;
	pthread_t thread;
	int err = pthread_create(&thread, NULL, load_program, load);

	if (err)
		return pr_err(-EIO, "cannot start a thread: %s", strerror(err));
	while (!has_ended(thread)) {
		read_finished_parts(load, log);
		if (!err)
			err = watcher->progress(watcher, "(verifying)",
						(double)log->nr_visits / VERIFIER_MAX_INSNS);
		/* The verifier is soon done when it cannot write its log. */
		if (err)
			mprotect(buffer + PART_SIZE, MAPPING_SIZE - PART_SIZE, PROT_READ);
	}
	read_finished_parts(load, log);
	verifier_log__read(log, buffer + load->read, strlen(buffer + load->read));
	if (err || load->err == -ENOEXEC)
		return err;
	return load->err;
}

static void link_prog(struct verification *verification, const struct loaded *loaded,
		      const char *name)
{
	linked_prog__init(&verification->linked, objects__find_prog(&loaded->objects, name, NULL),
			  &loaded->objects, &loaded->suite->objects);
}

int verification__run(struct verification *verification, const struct load_request *like,
		      const char *prog)
{
	char *buffer = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct load load = { .request = { like->suite, like->scenario, .progs = { &prog, 1, 1 },
					  .unfilled = true, .quiet = true, .alone = true,
					  .log = { log_level(), buffer, LOG_SIZE } } };
	int err;

	*verification = (struct verification){};
	if (buffer == MAP_FAILED)
		return pr_err(-ENOMEM, "there is no room for the verifier's log: %m" HINT
				       "it takes 1 GiB of address space; raise 'ulimit -v'");
	madvise(buffer, MAPPING_SIZE, MADV_NOHUGEPAGE);
	err = load_and_read(&load, &verification->log, like->watcher);
	if (!err)
		link_prog(verification, &load.loaded, prog);
	verification->rejected = *load.loaded.objects.rejected;
	loaded__exit(&load.loaded);
	munmap(buffer, MAPPING_SIZE);
	return err;
}

void verification__exit(struct verification *verification)
{
	verifier_log__exit(&verification->log);
	linked_prog__exit(&verification->linked);
}

/* The stack of a chain of calls is checked after the last instruction, and is no fault of that. */
static const struct source_line *find_culprit(const struct verification *verification)
{
	const struct verifier_log *log = &verification->log;
	const struct object_func *func;
	const struct object_insn *insn;

	if (!log->nr_visits || text__after(log->message, "combined stack size"))
		return NULL;
	insn = linked_prog__insn(&verification->linked, log->last_insn, &func);
	return insn && insn->source.number ? &insn->source : NULL;
}

char *verification__reason(const struct verification *verification)
{
	const struct source_line *source = find_culprit(verification);
	const struct verifier_log *log = &verification->log;
	char *text;

	if (!log->complete)
		return xstrdup("the verifier's log is cut short before its reason");
	text = xstrdup(*log->message ? log->message : "the verifier gives no reason");
	if (source)
		text__append(&text, ", at ", "%s:%u: %s", basename(source->file), source->number,
			     source->text + strspn(source->text, " \t"));
	return text;
}

char *verifier__explain(const struct loaded *failed, const struct load_request *request)
{
	__cleanup(verification__exit) struct verification verification = {};
	const struct objects *objects = &failed->objects;

	/* A message has cut the last newline off that log, if it has shown it. */
	verifier_log__read(&verification.log, objects->verifier_log, strlen(objects->verifier_log));
	verifier_log__read(&verification.log, "\n", 1);
	if (verification.log.complete) {
		link_prog(&verification, failed, objects->rejected);
	} else {
		verification__exit(&verification);
		verification__run(&verification, request, objects->rejected);
	}
	return verification__reason(&verification);
}
