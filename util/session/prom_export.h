/* SPDX-License-Identifier: GPL-2.0-only */
/* The sink behind --prom, which keeps the counts of a measurement in a file for Prometheus. */
#ifndef SESSION_PROM_EXPORT_H
#define SESSION_PROM_EXPORT_H

#include "report/print/prom.h"
#include "session/measure.h"

/* A zeroed one exports nothing. */
struct prom_export {
	struct sink sink;
	const char *path;
	enum report_kind kind; /* the reports of this kind cover all time exactly once */
	struct prom prom;
};

struct prom_config {
	const char *path;
	bool labels[NR_PROM_LABELS];
};

/* Parses the argument of --prom-labels into ->labels. */
int prom_config__parse_labels(const char *arg, void *labels);

/* Adds a sink to @sinks if there is a @path, and may adjust @measure. */
int prom_export__open(struct prom_export *exporter, const struct prom_config *config,
		      struct measure_config *measure, struct sink **sinks);
void prom_export__exit(struct prom_export *exporter);

#endif
