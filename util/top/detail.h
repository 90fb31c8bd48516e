/* SPDX-License-Identifier: GPL-2.0-only */
/* top's detail page, and the session behind it. Nothing here fails: the page shows the errors. */
#ifndef TOP_DETAIL_H
#define TOP_DETAIL_H

#include "session/session.h"
#include "top/page.h"

struct detail_page {
	struct subject *subject; /* NULL while the page is closed */
	struct report latest;	 /* each has at most one row group */
	struct report total;
	const char *state; /* how it is being measured */
	struct messages messages;
};

void detail_page__draw(const struct detail_page *detail, int hist_turns, struct page *page);

/* A zeroed one is closed. */
struct detail {
	struct detail_page page;
	struct session_config config;
	struct session session;
	struct report sum; /* of the intervals as they were, without estimates for the gaps */
	bool counting;
	bool probed;
	bool has_cost;
	double cost; /* the ns of a run, by the probes' latest interval that had any */
};

/* Each of these redirects messages to the page, and leaves them so. */
void detail__open(struct detail *detail, struct subject *subject, const char *events, bool raw);
void detail__poll(struct detail *detail);
void detail__read(struct detail *detail, bool last);

void detail__close(struct detail *detail);

#endif
