// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/journal.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "format/json.h"
#include "format/output.h"

#define JOURNAL_VERSION 1

static char *boot_id(void)
{
	return fs__read("/proc/sys/kernel/random/boot_id") ?: xstrdup("");
}

static int store(struct journal *journal)
{
	__free char *boot = boot_id();
	json_auto_t *root = NULL;
	__free char *text = NULL;

	if (access("/run", W_OK)) {
		pr_warn("cannot write to /run: if this session is killed, the next cannot clean up");
		return 0;
	}
	root = json_pack("{s:i, s:s, s:o}", "version", JOURNAL_VERSION, "boot-id", boot, "changes",
			 json__array_of(&journal->entries, entry,
					json_pack("{s:s, s:s, s:s?}", "file", entry->file, "before",
						  entry->before, "ours", entry->ours)));
	text = json_dumps(root, JSON_INDENT(1));
	if (!text)
		return pr_err(-ENOMEM, "out of memory");
	journal->stored = true;
	return output__write(JOURNAL_PATH, text, strlen(text), false);
}

static void entry__exit(struct journal_entry *entry)
{
	free(entry->file);
	free(entry->before);
	free(entry->ours);
}

static void journal__forget(struct journal *journal)
{
	vec__exit_all(&journal->entries, entry__exit);
}

int journal__save(struct journal *journal, const char *file)
{
	char *before = control__read(journal->top, file);

	if (!before)
		return pr_errno("cannot read %s/%s", fs__tracefs(), file);
	*vec__push(&journal->entries) = (struct journal_entry){ .file = xstrdup(file),
								.before = before };
	return store(journal);
}

int journal__seal(struct journal *journal)
{
	vec__for_each(&journal->entries, entry) {
		/* These change while we trace. */
		if (!streq(entry->file, "tracing_on") && !strstr(entry->file, "_pid"))
			entry->ours = control__read(journal->top, entry->file);
	}
	return journal->entries.nr ? store(journal) : 0;
}

int journal__undo(struct journal *journal)
{
	for (size_t i = journal->entries.nr; i--;) {
		const struct journal_entry *entry = &journal->entries.items[i];
		int err = 0;

		if (!control__is(journal->top, entry->file, entry->before))
			err = control__write_back(journal->top, entry->file, entry->before);
		/* Without our filters, and switched on again, it would slow the whole machine. */
		if (err == -EBUSY && streq(entry->file, "current_tracer")) {
			pr_warn("cannot put the tracing settings back: the buffer has a reader" HINT
				"end whatever has a trace_pipe of %s open, and the next session will",
				fs__tracefs());
			journal__forget(journal);
			return err;
		}
		if (err)
			pr_warn("cannot put %s/%s back: %s" HINT "it was '%.1000s'", fs__tracefs(),
				entry->file, strerror(-err), entry->before);
	}
	if (journal->stored)
		unlink(JOURNAL_PATH);
	journal__forget(journal);
	return 0;
}

static bool load_entry(struct journal *journal, json_t *change)
{
	const char *file, *before, *ours = json_string_value(json_object_get(change, "ours"));

	if (json_unpack(change, "{s:s, s:s}", "file", &file, "before", &before) ||
	    strstr(file, ".."))
		return false;
	*vec__push(&journal->entries) = (struct journal_entry){ xstrdup(file), xstrdup(before),
								ours ? xstrdup(ours) : NULL };
	return true;
}

static bool load(struct journal *journal)
{
	json_auto_t *root = json_load_file(JOURNAL_PATH, 0, NULL);
	__free char *this_boot = boot_id();
	json_t *changes;
	const char *boot;
	int version;

	if (json_unpack(root, "{s:i, s:s, s:o}", "version", &version, "boot-id", &boot, "changes",
			&changes) ||
	    version != JOURNAL_VERSION || !json_is_array(changes))
		return false;
	json__for_each(changes, change) {
		if (streq(boot, this_boot) && !load_entry(journal, change))
			return false;
	}
	return true;
}

/* What somebody has set since is theirs now. Returns whether there was any such thing. */
static bool drop_overwritten(struct journal *journal)
{
	size_t nr = journal->entries.nr;

	vec__remove_if(&journal->entries, entry,
		       entry->ours && !control__is(journal->top, entry->file, entry->ours),
		       entry__exit(entry));
	return journal->entries.nr < nr;
}

int journal__recover(struct tracefs_instance *top)
{
	__cleanup(journal__forget) struct journal journal = { .top = top, .stored = true };

	if (!fs__exists(JOURNAL_PATH))
		return 0;
	if (!load(&journal))
		return pr_err(-EPROTO,
			      "a session that was killed left " JOURNAL_PATH
			      ", which is damaged or of another version" HINT
			      "check the settings in %s that it names, and delete it",
			      fs__tracefs());
	if (drop_overwritten(&journal) && !control__is(top, "current_tracer", "nop"))
		return pr_err(
			-EBUSY,
			"a tracer is set, and it is no longer as a killed session left it" HINT
			"if nobody needs it: echo nop >%s/current_tracer",
			fs__tracefs());
	if (journal.entries.nr)
		pr_note("putting back the tracing settings that an earlier session left changed");
	return journal__undo(&journal) ? pr_err(-EBUSY, "the tracer is not free") : 0;
}
