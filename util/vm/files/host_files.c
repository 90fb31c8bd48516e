// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file has the same path in the guest as here, but for the working directory and those above it.
 * Their names are fixed, so that a command costs the same in any checkout. The guest only ever gets
 * copies, which we read with the user's own rights.
 */
#include "vm/files/host_files.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "vm/files/fetcher.h"
#include "vm/files/piece.h"
#include "vm/supervisor.h"

char *guest_path(const char *name)
{
	__free char *whole = xasprintf("%s/%s", *name == '/' ? "" : GUEST_WORKDIR, name);
	char *path = xcalloc(strlen(whole) + 1, 1), *end = path;

	for_each_word(part, whole, "/") {
		if (streq(part, ".."))
			end = memrchr(path, '/', end - path) ?: path;
		else if (*part && !streq(part, "."))
			end = stpcpy(stpcpy(end, "/"), part);
	}
	*end = '\0';
	path[0] = '/';
	path[1] = end == path ? '\0' : path[1];
	return path;
}

static bool is_program(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

/* The command is root in the guest, so it also gets what only root has on its PATH. */
char *find_on_path(const char *name)
{
	__free char *directories = xasprintf("%s:" GUEST_PATH, getenv("PATH") ?: "");

	for_each_word(directory, directories, ":") {
		__free char *path = xasprintf("%s/%s", *directory ? directory : ".", name);

		if (is_program(path))
			return take_ptr(path);
	}
	return NULL;
}

int host_files__check_program(const struct host_files *files, const char *name)
{
	__free char *path = strchr(name, '/') ? xstrdup(name) : find_on_path(name);
	__free char *in_guest = guest_path(name);

	/* --copy may have put it there. */
	if ((path && is_program(path)) ||
	    (strchr(name, '/') && initramfs__has(files->initramfs, in_guest)))
		return 0;
	if (path && !access(path, F_OK))
		return pr_err(-ENOENT, "cannot run '%s': it is not a program that you may run",
			      name);
	return pr_err(-ENOENT, "cannot run '%s': %s", name, strerror(ENOENT));
}

/* Returns what follows the @directory in @path, or NULL if @path is not in it. */
static const char *path__below(const char *path, const char *directory)
{
	const char *rest = text__after(path, directory);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* Returns the name here of what the guest calls @path. */
static char *host_path(const struct host_files *files, const char *path)
{
	__free char *here = xstrdup(streq(files->workdir, "/") ? "" : files->workdir);
	char there[] = GUEST_WORKDIR;

	for (; *there; *strrchr(there, '/') = '\0') {
		if (path__below(path, there))
			return xasprintf("%s%s", here, path__below(path, there));
		if (*here)
			*strrchr(here, '/') = '\0';
	}
	return xstrdup(path);
}

/* Follows the links in all of @path but its last component. Returns NULL if it leads nowhere. */
static char *resolve_parent(const char *path)
{
	__free char *copy = xstrdup(path);
	const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	__free char *parent = realpath(dirname(copy), NULL);

	return parent ? xasprintf("%s/%s", parent[1] ? parent : "", name) : NULL;
}

/* These tell of a running machine, and the guest has its own. */
static bool is_of_this_machine(const char *path)
{
	return path__below(path, "/proc") || path__below(path, "/sys") ||
	       path__below(path, "/dev") || path__below(path, "/run");
}

static void note_directory_of(struct host_files *files, const char *source)
{
	__free char *path = resolve_parent(source);
	u64 hash = hash__text(path ? dirname(path) : "");

	if (!hashmap__has(&files->directories, hash))
		hashmap__add(&files->directories, hash, 0);
}

char *host_files__used_of(const struct host_files *files, const char *directories)
{
	char *used = NULL;

	for_each_word(directory, directories, ":") {
		__free char *real = realpath(*directory ? directory : ".", NULL);

		if (real && hashmap__has(&files->directories, hash__text(real)))
			text__append(&used, ":", "%s", *directory ? directory : ".");
	}
	return used;
}

static void add(struct host_files *files, const char *path, mode_t mode, u32 mtime,
		struct blob data)
{
	struct fetched_entry entry = { mode, mtime, strlen(path) + 1, data.len };

	initramfs__add(files->initramfs, path, mode, mtime, data.data, data.len);
	if (!files->answer)
		return;
	files->nr_given++;
	fwrite(&entry, sizeof(entry), 1, files->answer);
	fwrite(path, 1, entry.path_size, files->answer);
	fwrite(data.data ?: "", 1, data.len, files->answer);
}

static void add_link(struct host_files *files, const char *path, const char *target)
{
	add(files, path, S_IFLNK | 0777, 0, (struct blob){ (char *)target, .len = strlen(target) });
}

/* The files become root's, and the command may go on as another user. */
static mode_t file_mode(const struct stat *st)
{
	return S_IFREG | (st->st_mode & 0111 ? 0755 : 0644);
}

/* Dates stay, since by them an interpreter knows whether its compiled files are current. */
static int add_file(struct host_files *files, const char *path, const char *source,
		    const struct stat *st)
{
	__cleanup(blob__exit) struct blob file = {};
	int err = blob__read(&file, source, "file", GUEST_FILES_MAX);

	if (!err && files->initramfs->size + file.len > GUEST_FILES_MAX)
		return pr_err(-EFBIG,
			      "with '%s', the guest's files pass the limit of %lu MiB" HINT
			      "give --copy only what the command needs",
			      source, GUEST_FILES_MAX / MIB);
	if (!err)
		add(files, path, file_mode(st), st->st_mtime, file);
	return err;
}

static void give_name(struct host_files *files, const char *path)
{
	__free char *name = host_path(files, path);
	__free char *source = resolve_parent(name);
	char target[PATH_MAX] = "";
	struct stat st;

	if (initramfs__has(files->initramfs, path) || !source || is_of_this_machine(source) ||
	    lstat(source, &st))
		return;
	if (!S_ISDIR(st.st_mode))
		note_directory_of(files, source);

	/* What has two names in the guest must not become two files. */
	if (streq(source, files->workdir))
		add_link(files, path, GUEST_WORKDIR);
	else if (!streq(source, name))
		add_link(files, path, source);
	else if (readlink(source, target, sizeof(target) - 1) > 0)
		add_link(files, path, target);
	else if (S_ISDIR(st.st_mode))
		add(files, path, S_IFDIR | 0755 | (st.st_mode & 01777), 0, (struct blob){});
	else if (S_ISREG(st.st_mode) && !st.st_size)
		add(files, path, file_mode(&st), st.st_mtime, (struct blob){});
	else if (S_ISREG(st.st_mode))
		add(files, path, file_mode(&st), PLACEHOLDER_MTIME, (struct blob){});
}

static void add_to_list(char **list, const char *path)
{
	__free char *quoted = xasprintf("'%s'", path);

	if (!*list || !strstr(*list, quoted))
		text__append(list, ", ", "%s", quoted);
}

static void give_contents(struct host_files *files, const char *path)
{
	__free char *name = host_path(files, path);
	__free char *source = realpath(name, NULL);
	struct stat st;

	if (!source || is_of_this_machine(source) || stat(source, &st) || !S_ISREG(st.st_mode))
		return;
	if (files->initramfs->size + st.st_size > GUEST_FILES_MAX)
		add_to_list(&files->too_large, source);
	else if (access(source, R_OK) || add_file(files, path, source, &st))
		add_to_list(&files->unreadable, source);
}

static void give_listing(struct host_files *files, const char *path)
{
	__free char *source = host_path(files, path);
	struct dirent **entries = NULL;
	int nr = scandir(*source ? source : "/", &entries, NULL, alphasort);

	for (int i = 0; i < nr; i++) {
		__free char *inside = xasprintf("%s/%s", path, entries[i]->d_name);

		if (!streq(entries[i]->d_name, ".") && !streq(entries[i]->d_name, ".."))
			give_name(files, inside);
		free(entries[i]);
	}
	free(entries);
}

/* To those who want to count, an empty answer says that there is no plugin. */
static json_t *answer(struct tap *tap, const json_t *request)
{
	struct host_files *files = container_of(tap, struct host_files, tap);
	__cleanup(blob__exit) struct blob path = piece__decode(json__text_at(request, 2));
	__cleanup(blob__exit) struct blob entries = {};
	u64 kind = json__u64_at(request, 1);

	if (!streq(json__text_at(request, 0), FETCH_REQUEST) || (path.len && *path.data != '/'))
		return json_string("");
	files->answer = open_memstream(&entries.data, &entries.len);
	if (kind == FETCH_LISTING)
		give_listing(files, path.data);
	else if (kind == FETCH_CONTENTS)
		give_contents(files, path.data);
	else if (path.len)
		give_name(files, path.data);
	fclose(take_ptr(files->answer));
	return json_stringn_nocheck(entries.data, entries.len);
}

int host_files__check_complete(const struct host_files *files)
{
	if (files->unreadable)
		pr_warn("the command has looked at files that you may not read, which are empty in the guest: %s",
			files->unreadable);
	if (files->too_large)
		return pr_err(-EFBIG,
			      "the command's files pass the guest's limit of %lu MiB with %s" HINT
			      "if it does not read them, keep it from looking at them",
			      GUEST_FILES_MAX / MIB, files->too_large);
	return 0;
}

/* The order must not depend on the file system, or the guest's figures would. */
static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int copy_tree(struct host_files *files, const char *path, char *source)
{
	__cleanup(fts_close_p) FTS *tree = fts_open((char *[]){ source, NULL },
						    FTS_LOGICAL | FTS_NOCHDIR, by_name);
	int err = tree ? 0 : pr_errno("cannot read '%s'", source);

	for (FTSENT *entry; !err && (entry = fts_read(tree));) {
		__free char *name = xasprintf("%s/%s", path, entry->fts_path + strlen(source));
		__free char *target = guest_path(name);
		bool is_pipe = !entry->fts_level && entry->fts_info == FTS_DEFAULT;

		note_directory_of(files, entry->fts_path);
		if (entry->fts_info == FTS_F || is_pipe)
			err = add_file(files, target, entry->fts_path, entry->fts_statp);
		else if (entry->fts_info == FTS_D && target[1])
			initramfs__add_directory(files->initramfs, target);
		else if (entry->fts_errno)
			err = pr_err(-entry->fts_errno, "cannot copy '%s': %s", entry->fts_path,
				     strerror(entry->fts_errno));
	}
	return err;
}

/* Without a destination it is where the same name finds it, and in the working directory too. */
static int copy_to(struct host_files *files, char *source, const char *destination)
{
	__free char *own = guest_path(source);
	__free char *into = xasprintf("%s%s", destination ?: "", basename(own));
	bool is_directory = !destination || destination[strlen(destination) - 1] == '/';
	__free char *path = guest_path(is_directory ? into : destination);
	int err = copy_tree(files, destination ? path : own, source);

	if (!destination && !streq(own, GUEST_WORKDIR) && !initramfs__has(files->initramfs, path))
		initramfs__add_link(files->initramfs, path, own);
	return err;
}

int host_files__add_copy(struct host_files *files, const char *spec)
{
	__free char *source = xstrdup(spec);
	char *destination = access(source, F_OK) ? strrchr(source, ':') : NULL;
	__free char *program = NULL;

	if (destination)
		*destination++ = '\0';
	if (!*source || (destination && !*destination))
		return pr_err(-EINVAL, "--copy takes SRC or SRC:DST, and not '%s'", spec);
	if (!access(source, F_OK))
		return copy_to(files, source, destination);
	program = strchr(source, '/') ? NULL : find_on_path(source);
	if (!program)
		return pr_errno("cannot copy '%s' into the guest", source);
	return destination ? copy_to(files, program, destination) : 0;
}

int host_files__init(struct host_files *files, struct initramfs *initramfs)
{
	*files = (struct host_files){
		.tap = { .answer = answer, .required = true },
		.initramfs = initramfs,
		.workdir = realpath(".", NULL),
	};
	return files->workdir ? 0 : pr_errno("cannot find the working directory");
}

void host_files__exit(struct host_files *files)
{
	tap__exit(&files->tap);
	hashmap__exit(&files->directories);
	free(take_ptr(files->workdir));
	free(take_ptr(files->too_large));
	free(take_ptr(files->unreadable));
}
