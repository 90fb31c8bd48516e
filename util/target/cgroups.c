// SPDX-License-Identifier: GPL-2.0-only
#include "target/cgroups.h"

#include <fcntl.h>
#include <mntent.h>
#include <regex.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"

/* So many are looked at in one refresh, which takes about a millisecond. */
#define REFRESH_MAX 256

DEFINE_CLEANUP(FILE, endmntent)

/* The controller belongs to cgroup v2 unless a v1 hierarchy has taken it. */
static int find_root(struct cgroups *cgroups)
{
	__cleanup(endmntent_p) FILE *mounts = setmntent("/proc/self/mounts", "re");

	for (struct mntent *mount; mounts && !cgroups->v1 && (mount = getmntent(mounts));) {
		cgroups->v1 = streq(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");
		if (cgroups->v1 || (!cgroups->root && streq(mount->mnt_type, "cgroup2"))) {
			free(cgroups->root);
			cgroups->root = xstrdup(mount->mnt_dir);
		}
	}
	if (!cgroups->root)
		return pr_err(-ENOENT,
			      "no cgroup hierarchy with the perf_event controller is mounted" HINT
			      "mount -t cgroup2 none /sys/fs/cgroup");
	return 0;
}

/* Names are relative to the root, but the full path of a cgroup is understood too. */
static char *path_of(const struct cgroups *cgroups, const char *name)
{
	const char *below = text__after(name, cgroups->root);

	if (below && (!*below || *below == '/'))
		return xstrdup(name);
	return xasprintf("%s/%s", cgroups->root, name);
}

static int cgroup__open(struct cgroup *cgroup, const struct cgroups *cgroups, const char *name)
{
	__free char *path = path_of(cgroups, name);
	__close int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return -errno;
	close_fd(&cgroup->fd);
	cgroup->fd = take_fd(fd);
	cgroup->id = st.st_ino;
	return 0;
}

/* Returns the position of the cgroup @name, adding it if it is new. One that was @listed may have gone. */
static int add(struct cgroups *cgroups, const char *name, bool listed)
{
	const struct cgroup *known = vec__find(&cgroups->all, it, streq(it->subject->name, name));
	struct cgroup new = { .fd = -1 };
	int at = (int)cgroups->all.nr, err;

	if (known)
		return (int)known->subject->id;
	if (at == CGROUPS_MAX)
		return pr_err(-E2BIG, "too many cgroups: the limit is %d", CGROUPS_MAX);
	err = *name ? cgroup__open(&new, cgroups, name) : 0;
	if (listed && (err == -ENOENT || err == -ENODEV))
		return 0;
	if (err == -ENOENT || err == -ENOTDIR)
		return pr_err(err,
			      "cannot open the cgroup '%s': %s" HINT "names are relative to %s",
			      name, strerror(-err), cgroups->root);
	if (err)
		return pr_err(err, "cannot open the cgroup '%s': %s", name, strerror(-err));
	new.subject = subject__new(SUBJECT_CGROUP, at, name);
	*vec__push(&cgroups->all) = new;
	return at;
}

int cgroups__add_by_event(struct cgroups *cgroups, const char *list, size_t nr_events)
{
	__free char *copy = xstrdup(list);
	bool single = !strchr(list, ',');
	char *rest = copy;
	int err = find_root(cgroups);

	if (err)
		return err;
	while (cgroups->of_event.nr < nr_events) {
		const char *name = single ? list : strsep(&rest, ",");
		int at = add(cgroups, name ?: "", false);

		if (at < 0)
			return at;
		*vec__push(&cgroups->of_event) = at;
	}
	if (rest && !single)
		return pr_err(-EINVAL, "-G names more cgroups than there are events" HINT
				       "--for-each-cgroup counts every event in every cgroup");
	return 0;
}

static int is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !streq(entry->d_name, ".") && !streq(entry->d_name, "..");
}

/*
 * Returns how many cgroups match, of @name and those below it. fts(3) would trust a directory's link
 * count, and stop early where cgroups are being made.
 */
static int add_matching(struct cgroups *cgroups, const regex_t *pattern, const char *name)
{
	__free char *path = xasprintf("%s/%s", cgroups->root, name);
	__free struct dirent **children = NULL;
	int nr_children = scandir(path, &children, is_child, alphasort), nr = 0;
	bool matches;

	if (nr_children < 0 && errno != ENOENT && errno != ENODEV && errno != EACCES)
		return pr_errno("cannot list the cgroups in '%s'", path);
	matches = !regexec(pattern, name, 0, NULL, 0);
	if (matches)
		nr = add(cgroups, name, true);
	nr = MIN(nr, 0) ?: matches;
	for (int i = 0; i < nr_children; i++) {
		__free struct dirent *child = children[i];
		__free char *below = streq(name, "/") ? xstrdup(child->d_name) :
							xasprintf("%s/%s", name, child->d_name);
		int more = nr < 0 ? nr : add_matching(cgroups, pattern, below);

		nr = more < 0 ? more : nr + more;
	}
	return nr;
}

static int add_name_or_pattern(struct cgroups *cgroups, const char *word)
{
	__free char *path = path_of(cgroups, word);
	regex_t pattern;
	int nr;

	if (!strpbrk(word, "^$*+?[(|\\") || fs__exists("%s", path))
		return add(cgroups, word, false);
	if (regcomp(&pattern, word, REG_EXTENDED | REG_NOSUB))
		return pr_err(-EINVAL, "'%s' is neither a cgroup nor a regular expression", word);
	nr = add_matching(cgroups, &pattern, "/");
	regfree(&pattern);
	return nr ?: pr_err(-ENOENT, "no cgroup below %s matches '%s'", cgroups->root, word);
}

int cgroups__add_each(struct cgroups *cgroups, const char *list)
{
	int ret = find_root(cgroups);

	for_each_word(word, list, ",") {
		if (ret >= 0 && *word)
			ret = add_name_or_pattern(cgroups, word);
	}
	if (ret < 0)
		return ret;
	return cgroups->all.nr ? 0 : pr_err(-EINVAL, "the list of cgroups is empty");
}

bool cgroup__exists(const struct cgroup *cgroup)
{
	return cgroup->fd < 0 || !faccessat(cgroup->fd, "cgroup.procs", F_OK, 0);
}

static void refresh(struct cgroup *cgroup, const struct cgroups *cgroups)
{
	const char *name = cgroup->subject->name;
	long usecs;

	if (!cgroup->gone && cgroup__exists(cgroup))
		return;
	cgroup->gone = cgroup__open(cgroup, cgroups, name);
	cgroup->arrived = !cgroup->gone;
	/* Only cgroup v2 has this file in every cgroup. */
	usecs = fs__read_field("usage_usec ", -1, "/proc/self/fd/%d/cpu.stat", cgroup->fd);
	if (cgroup->gone) {
		pr_note("the cgroup '%s' has been removed; if it is made again, it is counted again",
			name);
	} else if (usecs < 0) {
		pr_warn("the cgroup '%s' has been made again, and is counted from now on; what it did before is missing",
			name);
	} else if (usecs) {
		cgroup->missed += usecs * NSEC_PER_USEC;
		pr_warn("the cgroup '%s' has been made again, and is counted from now on; its first %.1f ms on a CPU show as not measured",
			name, (double)usecs / 1000);
	}
}

void cgroups__refresh(struct cgroups *cgroups, bool all)
{
	size_t nr = cgroups->all.nr;

	vec__for_each(&cgroups->all, cgroup)
		cgroup->arrived = false;
	for (size_t i = 0; i < (all ? nr : MIN(nr, REFRESH_MAX)); i++)
		refresh(&cgroups->all.items[cgroups->next++ % nr], cgroups);
}

bool cgroups__counts(const struct cgroups *cgroups, const struct cgroup *cgroup, int event_index)
{
	return !cgroups->of_event.nr || cgroups->of_event.items[event_index] == cgroup->subject->id;
}

void cgroups__exit(struct cgroups *cgroups)
{
	vec__for_each(&cgroups->all, cgroup) {
		subject__put(cgroup->subject);
		close_fd(&cgroup->fd);
	}
	vec__free(&cgroups->all);
	vec__free(&cgroups->of_event);
	free(take_ptr(cgroups->root));
}
