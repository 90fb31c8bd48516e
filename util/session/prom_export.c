// SPDX-License-Identifier: GPL-2.0-only
#include "session/prom_export.h"

#include "base/log.h"
#include "base/text.h"
#include "format/output.h"

static void print(FILE *out, void *prom)
{
	prom__print(prom, out);
}

static int write_file(struct sink *sink, const struct report *report)
{
	struct prom_export *exporter = container_of(sink, struct prom_export, sink);

	if (report->kind != exporter->kind)
		return 0;
	prom__add(&exporter->prom, report);

	/* After a crash of the machine, the counters start again anyway. */
	return output__replace(exporter->path, print, &exporter->prom);
}

int prom_config__parse_labels(const char *arg, void *labels)
{
	for_each_word(word, arg, ",") {
		const char *name = text__trim(word);
		int i = 0;

		while (i < NR_PROM_LABELS && !streq(name, prom_label_names[i]))
			i++;
		if (i == NR_PROM_LABELS)
			return pr_err(-EINVAL,
				      "there is no label '%.64s'" HINT
				      "--prom-labels takes owner, hook and device",
				      name);
		((bool *)labels)[i] = true;
	}
	return 0;
}

int prom_export__open(struct prom_export *exporter, const struct prom_config *config,
		      struct measure_config *measure, struct sink **sinks)
{
	struct target_config *target = &measure->session.target;
	bool labelled = memchr(config->labels, true, sizeof(config->labels));
	const char *path = config->path;
	int err;

	if (labelled && (!path || !target->progs.all.nr || target->per_owner))
		return pr_err(
			-EINVAL,
			"--prom-labels needs --prom and -b, and does not go with --per-owner");
	if (!path)
		return 0;
	err = output__check(path);
	if (err)
		return err;
	if (!measure->interval && !measure->command && !measure->timeout)
		pr_note("'%s' is written only at the end" HINT "-I 15000 writes it every 15 s",
			path);

	/* A sum of programs would change its name, and so its series, as they come and go. */
	if (target->progs.all.nr) {
		target->per_subject = true;
		target->details = MAX(target->details, labelled ? DETAILS_AT_ONCE : DETAILS_SOON);
	}

	*exporter = (struct prom_export){
		.sink = { .write = write_file, .next = *sinks },
		.path = path,
		.kind = measure->interval ? REPORT_INTERVAL : REPORT_RUN,
		.prom.func = target->func,
	};
	memcpy(exporter->prom.labels, config->labels, sizeof(config->labels));
	*sinks = &exporter->sink;
	return 0;
}

void prom_export__exit(struct prom_export *exporter)
{
	prom__exit(&exporter->prom);
}
