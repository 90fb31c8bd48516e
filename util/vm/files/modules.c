// SPDX-License-Identifier: GPL-2.0-only
#include "vm/files/modules.h"

#include <libgen.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/workload.h"
#include "vm/supervisor.h"

#define MODULE_MAX_SIZE (256 * MIB)
#define MAX_DEPTH	32

/* Beside the image, or where the package of /boot/vmlinuz-RELEASE has them. */
static char *find_directory(const struct vm *vm)
{
	static const char *const parents[] = { "../lib/modules", "../usr/lib/modules" };
	__free char *image = realpath(vm->kernel.path, NULL);
	const char *release = image ? text__after(strrchr(image, '/'), "/vmlinuz-") : NULL;
	const char *directory = dirname(image);

	for (size_t i = 0; release && i < ARRAY_SIZE(parents); i++) {
		if (fs__exists("%s/%s/%s", directory, parents[i], release))
			return xasprintf("%s/%s/%s", directory, parents[i], release);
	}
	if (fs__exists("%s/modules.builtin", directory))
		return xstrdup(directory);
	if (!fs__exists("%s/modules/modules.builtin", directory))
		return NULL;
	return xasprintf("%s/modules", directory);
}

/* "x/nf-tables.ko.xz" gives "nf_tables". */
static char *name_of(const char *path)
{
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	char *name = xstrndup(file, strcspn(file, "."));

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static char *find_file(char *directory, const char *name)
{
	__cleanup(fts_close_p)
		FTS *tree = fts_open((char *[]){ directory, NULL },
				     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	char *path = NULL;

	for (FTSENT *entry; tree && !path && (entry = fts_read(tree));) {
		__free char *own = name_of(entry->fts_name);

		if (streq(own, name) && strstr(entry->fts_name, ".ko"))
			path = xstrdup(entry->fts_path);
	}
	return path;
}

static bool is_built_in(const char *directory, const char *name)
{
	__free char *list = fs__read("%s/modules.builtin", directory);

	for (char *rest = list; rest;) {
		__free char *own = name_of(strsep(&rest, "\n"));

		if (streq(own, name))
			return true;
	}
	return false;
}

static int unpack(const char *path, struct blob *module)
{
	union file_head head;
	const char *tool = file_head__read(&head, path) ? NULL : file_head__decompressor(&head);
	int status;

	if (!tool)
		return blob__read(module, path, "module", MODULE_MAX_SIZE);
	status = workload__capture((const char *[]){ tool, "-dc", "--", path, NULL }, module,
				   MODULE_MAX_SIZE);
	return status > 0 ? pr_err(-EIO, "%s cannot unpack '%s'", tool, path) : status;
}

static int add_module(struct vm *vm, char *directory, const char *given, int depth)
{
	static const char key[] = "\0depends=";
	__cleanup(blob__exit) struct blob module = {};
	__free char *name = name_of(given);
	__free char *copy = xasprintf(GUEST_MODULES "/%s", name);
	__free char *depends = NULL;
	__free char *path = NULL;
	__free char *link = NULL;
	const char *field;
	int err;

	if (initramfs__has(&vm->files, copy) || (directory && is_built_in(directory, name)))
		return 0;
	if (strstr(given, ".ko"))
		path = xstrdup(given);
	else if (directory)
		path = find_file(directory, name);
	if (!path || depth > MAX_DEPTH)
		return pr_err(
			-ENOENT,
			"found no module '%s' for the kernel '%s'" HINT
			"unpack the package that has the kernel's modules beside it, or give the path of the .ko file",
			given, vm->config->kernel ?: vm->kernel.path);
	err = unpack(path, &module);
	if (err)
		return err;

	field = memmem(module.data, module.len, key, sizeof(key) - 1);
	depends = xstrdup(field ? field + sizeof(key) - 1 : "");
	for (char *rest = depends; rest && *rest && !err;)
		err = add_module(vm, directory, strsep(&rest, ","), depth + 1);

	/* The guest loads them in the order of these links' names. */
	link = xasprintf(GUEST_MODULES "/order/%08u", vm->files.nr_entries);
	initramfs__add_file(&vm->files, copy, module.data, module.len);
	initramfs__add_link(&vm->files, link, copy);
	return err;
}

int modules__add(struct vm *vm, const char *name)
{
	__free char *directory = NULL;
	int err = kernel_package__unpack_modules(&vm->kernel.package);

	if (err)
		return err;
	directory = find_directory(vm);
	return add_module(vm, directory, name, 0);
}

char *modules__find_alias(const struct vm *vm, const char *alias)
{
	static const char *const prefixes[][2] = {
		{ "net-sch-clsact", "sch_ingress" },
		{ "sch_clsact", "sch_ingress" },
		{ "net-sch-", "sch_" },
		{ "net-cls-", "cls_" },
		{ "net-act-", "act_" },
		{ "rtnl-link-", "" },
		{ "fs-", "" },
		{ "", "" },
	};
	__free char *directory = NULL;
	__free char *guess = NULL;
	__free char *name = NULL;
	__free char *path = NULL;

	if (kernel_package__unpack_modules(&vm->kernel.package))
		return NULL;
	directory = find_directory(vm);
	for (size_t i = 0; !guess; i++) {
		if (text__after(alias, prefixes[i][0]))
			guess = xasprintf("%s%s", prefixes[i][1], alias + strlen(prefixes[i][0]));
	}
	name = name_of(guess);
	path = directory ? find_file(directory, name) : NULL;
	return path ? take_ptr(name) : NULL;
}
