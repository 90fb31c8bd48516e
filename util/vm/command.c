// SPDX-License-Identifier: GPL-2.0-only
#include "vm/command.h"

#include <sys/utsname.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/replace.h"
#include "base/text.h"
#include "os/loop.h"
#include "vm/files/modules.h"
#include "vm/files/piece.h"
#include "vm/supervisor.h"

#define DEFAULT_TIMEOUT 60
#define TIMERS_FILE	"timers"
#define MAX_RETRIES	4
#define SILENCE_HINT \
	"the command hangs, or works for that long and prints nothing; then raise --guest-timeout"

void emulate_config__init(struct emulate_config *config, const char *name, int argc, char **argv)
{
	*vec__push(&config->argv) = "perf-bpf";
	*vec__push(&config->argv) = name;
	for (int i = 0; i < argc; i++)
		*vec__push(&config->argv) = argv[i];
}

void emulate_config__exit(struct emulate_config *config)
{
	vec__free(&config->argv);
}

int emulate_config__finish(struct emulate_config *config, char *const *command)
{
	struct vm_config *vm = &config->vm;

	if (!config->enabled && (vm->kernels.nr || vm->memory || vm->timeout || config->copies.nr ||
				 config->modules.nr || config->variables.nr))
		return pr_err(
			-EINVAL,
			"--kernel, --memory, --copy, --module, --env and --guest-timeout need --emulate");
	if (!config->enabled && vm->cpus)
		return pr_err(-EINVAL,
			      "--cpus needs --emulate" HINT "-C chooses CPUs of this machine");
	if (!config->enabled && vm->description)
		return pr_err(-EINVAL, "--machine needs --emulate");
	if (config->enabled && !command)
		return pr_err(-EINVAL,
			      "--emulate needs a command, since nothing else runs in the guest" HINT
			      "give one that loads the programs and makes them run");
	vm->kernel = vm->kernels.nr ? vm->kernels.items[0] : NULL;
	vec__for_each(&config->variables, spec) {
		if (!**spec || **spec == '=')
			return pr_err(-EINVAL, "--env takes NAME or NAME=VALUE, and not '%s'",
				      *spec);
	}
	vm->timeout = vm->timeout ?: DEFAULT_TIMEOUT;
	vm->memory = vm->memory ?: COMMAND_MEMORY;
	return 0;
}

bool emulate_config__boots(const struct emulate_config *config)
{
	return config->enabled && !supervisor__is_parent();
}

void emulate__divert_output(const struct emulate_config *config, struct output_config *output)
{
	bool several = config->vm.kernels.nr > 1;
	struct utsname system;

	if (!supervisor__is_parent())
		return;
	if (several || output->path || output->log_fd)
		*output = (struct output_config){ .log_fd = GUEST_RESULTS_FD };
	if (several && !uname(&system))
		file__replace(GUEST_RESULTS "/" RELEASE_FILE, system.release,
			      strlen(system.release), false);
}

void emulate__set_path(const char **path, const char *in_guest)
{
	if (supervisor__is_parent() && *path)
		*path = in_guest;
}

void emulate__ask_for_timers(void)
{
	if (supervisor__is_parent())
		file__replace(GUEST_RESULTS "/" TIMERS_FILE, "", 0, false);
}

struct receiver {
	struct vm_client client;
	struct vm_command *command;
	struct vm_client *next; /* may be NULL */
	char *aliases;		/* of the modules that the kernel has asked for, one a line */
};

static void print_blob(FILE *out, void *ctx)
{
	const struct blob *blob = ctx;

	fwrite(blob->data, 1, blob->len, out);
}

static bool stays_below(const char *name)
{
	__free char *padded = xasprintf("/%s/", name);

	return *name && *name != '/' && !strstr(padded, "/../");
}

/* A command that is only measured must not change our files. */
static int keep_new_file(char *name, const struct blob *contents)
{
	struct stat st;

	if (!stays_below(name))
		return pr_err(-EIO, "the guest's answer is garbled: a file is named '%s'", name);
	if (!lstat(name, &st)) {
		pr_note("the command has written '%s' in the guest, and the file here stays as it is",
			name);
		return 0;
	}
	for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(name, 0777);
	}
	if (file__replace(name, contents->data, contents->len, false))
		pr_warn("cannot bring '%s' back from the guest: %m", name);
	return 0;
}

static int receive(struct vm_client *client, json_t *data)
{
	struct receiver *receiver = container_of(client, struct receiver, client);
	struct vm_command *command = receiver->command;
	__cleanup(blob__exit) struct blob name = piece__decode(json__text_at(data, 1));
	__cleanup(blob__exit) struct blob bytes = piece__decode(json__text_at(data, 2));
	u64 kind = json__u64_at(data, 0);

	if (receiver->next && !json_is_integer(json_array_get(data, 0)))
		return receiver->next->receive(receiver->next, data);
	if (client->rehearsal && kind != PIECE_MODULES && kind != PIECE_RESULT_FILE)
		return 0;
	switch (kind) {
	case PIECE_STDOUT:
	case PIECE_STDERR:
		/* A reader that has gone does not end the measurement. */
		if (!command->quiet)
			file__write_all(kind == PIECE_STDOUT ? STDOUT_FILENO : STDERR_FILENO,
					bytes.data, bytes.len);
		return 0;
	case PIECE_RESULTS:
		return command->output ? output__print(command->output, print_blob, &bytes) : 0;
	case PIECE_RESULT_FILE:
		*vec__push(&command->files) = (struct result_file){ take_ptr(name.data),
								    take(bytes, (struct blob){}) };
		return 0;
	case PIECE_NEW_FILE:
		return keep_new_file(name.data, &bytes);
	default:
		text__append(&receiver->aliases, "\n", "%s", bytes.data);
		return 0;
	}
}

/* Without its time zone, glibc would open the file again at each call, for a tracer to see. */
static void add_etc(struct initramfs *initramfs)
{
	static const char passwd[] =
		"root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/tmp:/bin/sh\n";
	static const char hosts[] = "127.0.0.1 localhost\n::1 localhost\n";
	/* The format of tzfile(5), with one type of time and four bytes of names. */
	static const char utc[54] = {
		'T', 'Z', 'i', 'f', [39] = 1, [43] = 4, [50] = 'U', 'T', 'C'
	};

	initramfs__add_file(initramfs, "/etc/passwd", passwd, strlen(passwd));
	initramfs__add_file(initramfs, "/etc/hosts", hosts, strlen(hosts));
	initramfs__add_file(initramfs, "/etc/localtime", utc, sizeof(utc));
}

static int add_files(const struct vm_command *command, struct vm *vm, struct host_files *files)
{
	static const char *const directories[] = { GUEST_WORKDIR, GUEST_RESULTS, "/root",
						   "/run",	  "/tmp",	 "/var" };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		initramfs__add_directory(&vm->files, directories[i]);
	add_etc(&vm->files);
	vec__for_each(&command->config->copies, spec)
		err = err ?: host_files__add_copy(files, *spec);
	vec__for_each(&command->config->modules, name)
		err = err ?: modules__add(vm, *name);
	return err ?: host_files__check_program(files, command->command[0]);
}

/* A directory in which nothing is found would only make the command's cost depend on our PATH. */
static void put_search_path(FILE *out, const char *name, const char *more,
			    const struct host_files *used)
{
	__free char *list = NULL;

	if (getenv(name))
		list = used ? host_files__used_of(used, getenv(name)) : xstrdup(getenv(name));
	if (more)
		text__append(&list, ":", "%s", more);
	if (list)
		fprintf(out, "%s=%s%c", name, list, '\0');
}

/* @used is NULL for a rehearsal. */
static void add_environment(struct vm *vm, const str_list_t *specs, const struct host_files *used)
{
	__cleanup(blob__exit) struct blob all = {};
	FILE *out = open_memstream(&all.data, &all.len);

	put_search_path(out, "PATH", GUEST_PATH, used);
	put_search_path(out, "LD_LIBRARY_PATH", NULL, used);
	fprintf(out, "HOME=%s%c", getenv("HOME") ?: "/root", '\0');
	/* Python's files would come back, and make the next run cheaper than this one. */
	fprintf(out, "PYTHONDONTWRITEBYTECODE=1%c", '\0');
	vec__for_each(specs, spec) {
		if (strchr(*spec, '='))
			fprintf(out, "%s%c", *spec, '\0');
		else if (getenv(*spec))
			fprintf(out, "%s=%s%c", *spec, getenv(*spec), '\0');
	}
	fclose(out);
	initramfs__add_file(&vm->files, GUEST_ENVIRONMENT, all.data, all.len);
}

static bool streams_are_merged(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       fs__is_same(&out, &err);
}

static int boot(struct vm *vm, struct receiver *receiver)
{
	const str_list_t *words = &receiver->command->config->argv;
	__free const char **argv = xcalloc(SUPERVISOR_NR_ARGS + words->nr + 1, sizeof(*argv));

	vm->cpu = vm->machine->command_cpu ?: vm->cpu;
	vm->needs_hooks = true;
	vm->needs_timers = receiver->command->needs_timers;
	argv[0] = SUPERVISOR_NAME;
	argv[SUPERVISOR_ARG_REHEARSAL] = receiver->client.rehearsal ? "rehearsal" : "";
	argv[SUPERVISOR_ARG_MERGED] = streams_are_merged() ? "merged" : "";
	memcpy(argv + SUPERVISOR_NR_ARGS, words->items, words->nr * sizeof(*argv));
	return vm__run(vm, argv, &receiver->client);
}

static void drop_files(struct vm_command *command)
{
	vec__for_each(&command->files, file) {
		free(file->name);
		blob__exit(&file->contents);
	}
	vec__free(&command->files);
}

/* Returns how many of the modules with these @aliases are new to the guest, or an error. */
static int add_wanted_modules(struct vm *vm, char *aliases)
{
	int added = 0, err = 0;

	while (aliases && !err) {
		__free char *name = modules__find_alias(vm, strsep(&aliases, "\n"));
		size_t before = vm->files.size;

		err = name ? modules__add(vm, name) : 0;
		added += vm->files.size > before;
	}
	return err ?: added;
}

/*
 * With a module that it had lacked, the command may get further, and so it starts again. So does one
 * that has failed while files arrived, which it may have noticed. If a rehearsal breaks off, the real
 * run fails in the same way, and says why.
 */
static int rehearse(struct vm_command *command)
{
	struct receiver receiver = {
		.client = { .receive = receive,
			    .tap = &command->host_files.tap,
			    .rehearsal = true },
		.command = command,
	};
	int err, added, retries = 0;

	do {
		size_t given = command->host_files.nr_given;

		drop_files(command);
		err = boot(&command->vm, &receiver);
		added = err ? 0 : add_wanted_modules(&command->vm, receiver.aliases);
		free(take_ptr(receiver.aliases));
		if (!err && !added && receiver.client.status && retries++ < MAX_RETRIES)
			added = command->host_files.nr_given > given;
	} while (added > 0);
	command->status = receiver.client.status;
	command->needs_timers |= !!vm_command__file(command, TIMERS_FILE);
	command->broken = err == -EIO;
	return command->broken ? 0 : err ?: added;
}

static int explain_interruption(int err)
{
	if (err == -EINTR)
		return pr_err(err,
			      "interrupted before the guest had finished, so nothing is saved");
	return err;
}

int vm_command__rehearse(struct vm_command *command)
{
	struct host_files *files = &command->host_files;
	struct vm *vm = &command->vm;
	int err;

	signals__hold();
	err = first_of(vm__init(vm, &command->config->vm), host_files__init(files, &vm->files),
		       add_files(command, vm, files));
	if (err)
		return err;
	add_environment(vm, &command->config->variables, NULL);
	return explain_interruption(rehearse(command)) ?: host_files__check_complete(files);
}

/* The kernel also asks for modules that it can do without, and for some that do not exist. */
static void name_modules(char *aliases)
{
	for (char *alias, *rest = aliases; (alias = strsep(&rest, "\n"));) {
		if (*alias)
			pr_note("the guest's kernel has asked for a module '%s'" HINT
				"if the command needs it, bring it with --module; 'modprobe -R' gives its name",
				alias);
	}
}

int vm_command__perform(struct vm_command *command, struct vm_client *client)
{
	struct receiver receiver = {
		.client.receive = receive,
		.client.watcher = client ? client->watcher : NULL,
		.client.tap = client ? client->tap : command->tap,
		.client.silence_hint = command->silence_hint ?: SILENCE_HINT,
		.command = command,
		.next = client,
	};
	int err;

	drop_files(command);
	add_environment(&command->vm, &command->config->variables, &command->host_files);
	err = boot(&command->vm, &receiver);
	command->status = receiver.client.status;
	if (!err && command->status)
		name_modules(receiver.aliases);
	free(receiver.aliases);
	if (!err && command->broken && command->status >= 0)
		return pr_err(
			-EIO,
			"the run that finds the command's files has broken off, so it may have lacked some" HINT
			"raise --guest-timeout; -v shows what the guest has said");
	return err ?: MIN(command->status, 0);
}

int vm_command__run(struct vm_command *command)
{
	return vm_command__rehearse(command) ?:
		       explain_interruption(vm_command__perform(command, NULL));
}

void vm_command__exit(struct vm_command *command)
{
	drop_files(command);
	host_files__exit(&command->host_files);
	vm__exit(&command->vm);
}

struct blob *vm_command__file(const struct vm_command *command, const char *name)
{
	vec__for_each(&command->files, file) {
		if (streq(file->name, name))
			return &file->contents;
	}
	return NULL;
}
