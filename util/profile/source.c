// SPDX-License-Identifier: GPL-2.0-only
#include "profile/source.h"

#include <sys/stat.h>

#include "base/log.h"
#include "base/text.h"

#define SOURCE_MAX_SIZE (16 * MIB)

void source_file__exit(struct source_file *source)
{
	blob__exit(&source->blob);
	vec__free(&source->lines);
}

static bool same_text(const char *a, const char *b)
{
	__free char *left = text__utf8(a);
	__free char *right = text__utf8(b);

	return streq(text__trim(left), text__trim(right));
}

/* Returns -ESTALE if the file is not the one that was compiled, and 1 if nothing tells. */
static int source_file__read(struct source_file *source, const char *path, const frame_list_t *code)
{
	bool confirmed = false;
	struct stat info;

	source_file__exit(source);
	if (stat(path, &info) || !S_ISREG(info.st_mode) || access(path, R_OK) ||
	    (size_t)info.st_size > SOURCE_MAX_SIZE ||
	    blob__read(&source->blob, path, "source file", SOURCE_MAX_SIZE) ||
	    blob__to_text(&source->blob))
		return -ENOENT;
	for (char *rest = source->blob.data, *line;
	     (line = strsep(&rest, "\n")) && (rest || *line);) {
		line[strcspn(line, "\r")] = '\0';
		*vec__push(&source->lines) = line;
	}
	vec__for_each(code, at) {
		const struct frame *frame = *at;

		if (frame->line - 1 >= source->lines.nr ||
		    (*frame->name && !same_text(frame->name, source->lines.items[frame->line - 1])))
			return -ESTALE;
		confirmed |= *frame->name;
	}
	return !confirmed;
}

/* Tries the path that was compiled, and then ever shorter ends of it below this directory. */
void source_file__find(struct source_file *source, const frame_list_t *code)
{
	const char *file = code->items[0]->file;
	bool stale = false;

	for (const char *path = file; path;
	     path = strchr(path, '/') ? strchr(path, '/') + 1 : NULL) {
		int err = source_file__read(source, path, code);

		if (err > 0)
			pr_note("the object has no text of '%s', so '%s' is shown unchecked", file,
				path);
		if (err >= 0)
			return;
		stale |= err == -ESTALE;
	}
	source_file__exit(source);
	if (stale)
		pr_note("'%s' has changed since it was compiled, so only its lines with code are shown, as they were" HINT
			"check out the version that was profiled, or profile again",
			file);
	else
		pr_note("'%s' is not here, so only its lines with code are shown" HINT
			"run this in the directory that has the source",
			file);
}
