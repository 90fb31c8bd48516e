// SPDX-License-Identifier: GPL-2.0-only
#include "top/detail.h"

static void stop(struct detail *detail, const char *state)
{
	session__close(&detail->session);
	detail->counting = false;
	detail->page.state = state;
}

void detail__open(struct detail *detail, struct subject *subject, const char *events, bool raw)
{
	struct session_config *config = &detail->config;
	__free char *id = xasprintf("%u", subject->id);
	const struct prog *prog;

	detail->page.subject = subject__get(subject);
	messages__receive(&detail->page.messages);
	log__forget();

	config->counter = (struct counter_config){ .hist = true, .raw = raw, .open_ended = true };
	if (selectors__add(&config->target.progs, SELECT_ID, id) ||
	    evlist__parse(&config->evlist, "run_cnt,run_time") ||
	    evlist__parse(&config->evlist, events) || session_config__finish(config) ||
	    session__open(&detail->session, config, NULL) || session__start(&detail->session)) {
		stop(detail, "cannot be measured");
		return;
	}
	report__init(&detail->sum, &config->layout, REPORT_TOTAL);
	prog = progs__find(&detail->session.target.progs, subject->id);
	detail->counting = true;
	detail->probed = prog && prog__state(prog)->method == PROG_PROBED;
	detail->page.state = detail->probed ? "probes attached" :
					      "no probes, so only the run statistics";
}

void detail__poll(struct detail *detail)
{
	if (!detail->counting)
		return;
	messages__receive(&detail->page.messages);
	if (session__poll(&detail->session))
		stop(detail, "stopped by an error");
}

static void add_latest(struct detail *detail)
{
	struct detail_page *page = &detail->page;

	report__add_interval(&detail->sum, &page->latest);
	report__exit(&page->total);
	report__init(&page->total, &detail->config.layout, REPORT_TOTAL);
	report__add_interval(&page->total, &detail->sum);
	report__close_intervals(&page->total);
	report__finish(&page->total);
}

static void note_cost(struct detail *detail, const struct report *report)
{
	const struct row_group *group = report->groups.nr ? report->groups.items[0] : NULL;
	const struct row *time = group ? row_group__find(report, group, TOOL_EVENT(RUN_TIME)) :
					 NULL;

	if (!detail->probed || !time || !group->runs)
		return;
	detail->has_cost = true;
	detail->cost = row__per_run(group, time);
}

void detail__read(struct detail *detail, bool last)
{
	struct detail_page *page = &detail->page;

	if (!detail->counting)
		return;
	messages__receive(&page->messages);
	report__exit(&page->latest);
	if (session__read(&detail->session, &page->latest, last)) {
		stop(detail, "stopped by an error");
		return;
	}
	add_latest(detail);
	note_cost(detail, &page->latest);
	report__explain(&page->total);
	if (last || target__ended(&detail->session.target)) {
		report__exit(&page->latest);
		stop(detail, "detached");
	}
}

void detail__close(struct detail *detail)
{
	if (detail->counting)
		session__close(&detail->session);
	report__exit(&detail->sum);
	report__exit(&detail->page.latest);
	report__exit(&detail->page.total);
	messages__exit(&detail->page.messages);
	subject__put(detail->page.subject);
	session_config__exit(&detail->config);
	memset(detail, 0, sizeof(*detail));
}
