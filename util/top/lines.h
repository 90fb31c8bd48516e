/* SPDX-License-Identifier: GPL-2.0-only */
/* top's page with a program's live profile by line. Nothing here fails: the page shows the errors. */
#ifndef TOP_LINES_H
#define TOP_LINES_H

#include "base/clock.h"
#include "profile/rows.h"
#include "sample/sampler.h"
#include "top/page.h"

#define LINES_POLL_PERIOD (32 * NSEC_PER_MSEC)

/* A zeroed one is closed. */
struct lines_page {
	struct subject *subject; /* NULL while it is closed */
	struct selectors selectors;
	struct sampler sampler;
	bool sampling;
	struct profiles profiles; /* since it was opened */
	struct messages messages;
};

/* Each of these redirects messages to the page, and leaves them so. */
void lines_page__open(struct lines_page *lines, struct subject *subject);
void lines_page__poll(struct lines_page *lines);
void lines_page__read(struct lines_page *lines);

void lines_page__close(struct lines_page *lines);
void lines_page__draw(const struct lines_page *lines, enum profile_key key, struct page *page);

#endif
