// SPDX-License-Identifier: GPL-2.0-only
#include "vm/command.h"

#include <paths.h>
#include <sys/utsname.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/replace.h"
#include "base/text.h"
#include "os/loop.h"
#include "vm/guest_files.h"
#include "vm/missing.h"
#include "vm/modules.h"
#include "vm/supervisor.h"

#define DEFAULT_TIMEOUT 60
#define DEFAULT_MEMORY	512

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
				 config->modules.nr))
		return pr_err(
			-EINVAL,
			"--kernel, --memory, --copy, --module and --guest-timeout need --emulate");
	if (!config->enabled && vm->description)
		return pr_err(-EINVAL, "--machine needs --emulate");
	if (config->enabled && !command)
		return pr_err(-EINVAL,
			      "--emulate needs a command, since nothing else runs in the guest" HINT
			      "give one that loads the programs and makes them run");
	vm->kernel = vm->kernels.nr ? vm->kernels.items[0] : NULL;
	vm->timeout = vm->timeout ?: DEFAULT_TIMEOUT;
	vm->memory = vm->memory ?: DEFAULT_MEMORY;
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

struct receiver {
	struct vm_client client;
	struct vm_command *command;
	struct missing missing;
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

/* The command has not seen our files, so what it has written cannot be meant to replace one. */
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

	switch (kind) {
	case PIECE_STDOUT:
	case PIECE_STDERR:
		missing__read_output(&receiver->missing, &bytes);
		/* A reader that has gone does not end the measurement. */
		file__write_all(kind == PIECE_STDOUT ? STDOUT_FILENO : STDERR_FILENO, bytes.data,
				bytes.len);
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
		missing__read_modules(&receiver->missing, bytes.data);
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

static int add_files(const struct vm_command *command, struct vm *vm, struct guest_files *files)
{
	static const char *const directories[] = { GUEST_WORKDIR, GUEST_RESULTS, "/root",
						   "/run",	  "/tmp",	 "/var" };
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		initramfs__add_directory(&vm->files, directories[i]);
	add_etc(&vm->files);
	vec__for_each(&command->config->copies, spec)
		err = err ?: guest_files__add_copy(files, *spec);
	vec__for_each(&command->config->modules, name)
		err = err ?: modules__add(vm, *name);
	err = err ?: guest_files__add_command(files, command->command);
	for (size_t i = 0; i < ARRAY_SIZE(command->scripts); i++)
		err = first_of(err, guest_files__add_script(files, command->scripts[i] ?: ""));
	/* system() needs a shell, and so does what notes the modules that the kernel asks for. */
	return first_of(err, guest_files__add_script(files, _PATH_BSHELL),
			guest_files__add_libraries(files));
}

static bool streams_are_merged(void)
{
	struct stat out, err;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
	       fs__is_same(&out, &err);
}

static int boot(struct vm *vm, const char *search_path, struct receiver *receiver)
{
	const str_list_t *words = &receiver->command->config->argv;
	__free const char **argv = xcalloc(SUPERVISOR_NR_ARGS + words->nr + 1, sizeof(*argv));
	__free char *path = xasprintf("%s" GUEST_PATH, search_path ?: "");

	vm->cpu = vm->machine->command_cpu ?: vm->cpu;
	vm->needs_hooks = true;
	argv[0] = SUPERVISOR_NAME;
	argv[SUPERVISOR_ARG_PATH] = path;
	argv[SUPERVISOR_ARG_MERGED] = streams_are_merged() ? "merged" : "";
	memcpy(argv + SUPERVISOR_NR_ARGS, words->items, words->nr * sizeof(*argv));
	return vm__run(vm, argv, &receiver->client);
}

int vm_command__run(struct vm_command *command)
{
	struct receiver receiver = {
		.client.receive = receive,
		.client.tap = command->tap,
		.client.silence_hint =
			"the command hangs, or works for that long and prints nothing; then raise --guest-timeout",
		.command = command,
	};
	__cleanup(vm__exit) struct vm vm = {};
	__cleanup(guest_files__exit) struct guest_files files = { .initramfs = &vm.files };
	int err;

	signals__hold();
	err = vm__init(&vm, &command->config->vm) ?: add_files(command, &vm, &files);
	receiver.missing.vm = &vm;
	err = err ?: boot(&vm, files.search_path, &receiver);
	command->status = receiver.client.status;
	if (!err)
		missing__report(&receiver.missing, command->status ? command->command : NULL);
	missing__exit(&receiver.missing);
	if (err == -EINTR)
		return pr_err(err,
			      "interrupted before the guest had finished, so nothing is saved");
	return err ?: MIN(command->status, 0);
}

void vm_command__exit(struct vm_command *command)
{
	vec__for_each(&command->files, file) {
		free(file->name);
		blob__exit(&file->contents);
	}
	vec__free(&command->files);
}

struct blob *vm_command__file(const struct vm_command *command, const char *name)
{
	vec__for_each(&command->files, file) {
		if (streq(file->name, name))
			return &file->contents;
	}
	return NULL;
}
