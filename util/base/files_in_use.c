// SPDX-License-Identifier: GPL-2.0-only
#include "base/files_in_use.h"

#include <libgen.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"
#include "base/vec.h"

/* A file that does not exist yet is known by its directory and its name. */
struct file_id {
	dev_t device;
	ino_t inode;
	char *name;
};

typedef VEC(struct file_id) file_ids_t;

static file_ids_t inputs, outputs;

static bool identify(const char *path, struct file_id *id)
{
	__free char *directory = xstrdup(path);
	const char *slash = strrchr(path, '/');
	struct stat st;

	if (!stat(path, &st)) {
		*id = (struct file_id){ st.st_dev, st.st_ino, "" };
		return S_ISREG(st.st_mode);
	}
	if (stat(dirname(directory), &st))
		return false;
	*id = (struct file_id){ st.st_dev, st.st_ino, (char *)(slash ? slash + 1 : path) };
	return true;
}

static struct file_id *find(const file_ids_t *list, const struct file_id *id)
{
	return vec__find(list, other,
			 other->inode == id->inode && other->device == id->device &&
				 streq(other->name, id->name));
}

static int both_ways(const char *path)
{
	return pr_err(-EINVAL,
		      "'%s' is an input, and writing results to it would destroy it" HINT
		      "give the output another name",
		      path);
}

int files__note_input(const char *path)
{
	struct file_id id;

	if (!identify(path, &id) || *id.name || find(&inputs, &id))
		return 0;
	*vec__push(&inputs) = id;
	return find(&outputs, &id) ? both_ways(path) : 0;
}

int files__note_output(const char *path)
{
	struct file_id id;

	if (!identify(path, &id))
		return 0;
	if (find(&inputs, &id))
		return both_ways(path);
	if (find(&outputs, &id))
		return pr_err(-EINVAL,
			      "'%s' is named for two outputs, and one would replace the other" HINT
			      "give each a file of its own",
			      path);
	id.name = xstrdup(id.name);
	*vec__push(&outputs) = id;
	return 0;
}

void files__forget_input(const char *path)
{
	struct file_id id, *known = identify(path, &id) ? find(&inputs, &id) : NULL;

	if (known)
		*known = inputs.items[--inputs.nr];
}
