/* SPDX-License-Identifier: GPL-2.0-only */
/* Says why a row reads 0 or <not counted>, where its backend could not know. */
#ifndef REPORT_NOTES_H
#define REPORT_NOTES_H

#include "report/report.h"

void report__explain(const struct report *report);

#endif
