// SPDX-License-Identifier: GPL-2.0-only
#include "run/export.h"

#include "base/log.h"
#include "base/replace.h"
#include "format/prom.h"

struct export
{
	struct sink sink;
	const char *path;
	enum report_kind kind; /* the reports of this kind cover all time exactly once */
	struct prom prom;
};

static int write_file(struct sink *sink, const struct report *report)
{
	struct export *export = container_of(sink, struct export, sink);
	__free char *text = NULL;
	size_t len;
	FILE *out;

	if (report->kind != export->kind)
		return 0;
	prom__add(&export->prom, report);

	out = open_memstream(&text, &len);
	if (out)
		prom__print(&export->prom, out);
	if (!out || fclose(out))
		return pr_errno("cannot format the results");
	/* After a crash of the machine, the counters start again anyway. */
	return file__replace(export->path, text, len, false);
}

int export__open(struct export **result, const char *path, struct measure_config *measure,
		 struct sink **sinks)
{
	struct target_config *target = &measure->session.target;
	struct export *export;

	if (!path)
		return 0;
	if (file__check_replaceable(path))
		return STATUS_FAILED;
	if (!measure->interval && !measure->command && !measure->timeout)
		pr_note("'%s' is written only at the end" HINT "-I 15000 writes it every 15 s",
			path);

	/* A sum of programs would change its name, and so its series, as they come and go. */
	if (target->progs.all.nr)
		target->per_subject = true;

	export = xcalloc(1, sizeof(*export));
	*export = (struct export){
		.sink = { .write = write_file, .next = *sinks },
		.path = path,
		.kind = measure->interval ? REPORT_INTERVAL : REPORT_RUN,
		.prom.func = target->func,
	};
	*sinks = &export->sink;
	*result = export;
	return 0;
}

void export__close(struct export *export)
{
	if (export)
		prom__exit(&export->prom);
	free(export);
}
