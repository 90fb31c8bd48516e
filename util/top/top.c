// SPDX-License-Identifier: GPL-2.0-only
#include "top/top.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "os/loop.h"
#include "top/table.h"
#include "top/view.h"

/* A page that has just been opened does not stay empty for a whole interval. */
#define FIRST_INTERVAL (250 * NSEC_PER_MSEC)

struct top {
	struct top_config *config;
	struct loop loop;
	struct session session;
	struct ranking ranking;
	u64 started_at; /* of the first session: being suspended ends one */
	long intervals;
	bool done;
	sigset_t stop_signal;
	int stop_fd; /* readable while that is pending */

	struct top_plain plain;

	bool on_screen;
	struct top_view view;
	struct messages messages, *log; /* messages go to ->log, which is NULL for stderr */
	struct detail detail;
	struct lines_page lines;
};

/* The list can wait a second to learn of a program, whose runs are all counted even then. */
static void set_poll_timer(struct top *top)
{
	u64 period = 0;

	if (top->detail.counting)
		period = session__poll_period(&top->detail.session);
	else if (top->lines.sampling)
		period = LINES_POLL_PERIOD;
	else if (top->config->interval > NSEC_PER_SEC || top_plain__is_behind(&top->plain))
		period = session__poll_period(&top->session);
	top->loop.poll = loop__every(period, clock__now());
}

static void restart_timers(struct top *top)
{
	u64 now = clock__now(), interval = top->config->interval;

	set_poll_timer(top);
	top->loop.interval = loop__every(interval, now);
	if (top->on_screen)
		top->loop.interval.next = now + MIN(interval, FIRST_INTERVAL);
}

static int start(struct top *top)
{
	int err = first_of(session__open(&top->session, &top->config->session, NULL),
			   session__start(&top->session));

	if (err)
		return err;
	top->started_at = top->started_at ?: top->session.started_at;
	restart_timers(top);
	return 0;
}

static int poll_all(struct top *top)
{
	detail__poll(&top->detail);
	lines_page__poll(&top->lines);
	messages__receive(top->log);
	return session__poll(&top->session) ?: top_plain__catch_up(&top->plain);
}

static void read_detail(struct top *top, bool last)
{
	struct detail *detail = &top->detail;
	bool was_counting = detail->counting;

	detail__read(detail, last);
	messages__receive(top->log);
	if (was_counting && detail->has_cost)
		ranking__correct(&top->ranking, detail->page.subject->id, detail->cost);
}

static int refresh(struct top *top)
{
	__cleanup(report__exit) struct report report = {};
	int err;

	/* The interval goes on until its reader is ready for it. */
	if (top_plain__is_behind(&top->plain))
		return poll_all(top);

	/* In a pause, reading still lets go of the programs that are gone. */
	if (top->view.paused)
		return poll_all(top) ?: session__read(&top->session, &report, false);

	lines_page__read(&top->lines);
	read_detail(top, false);
	err = session__read(&top->session, &report, false);
	if (err)
		return err;
	report__explain(&report);
	report.time = top->session.read_at - top->started_at;
	ranking__update(&top->ranking, &report);
	ranking__arrange(&top->ranking);
	top->intervals++;
	if (top->on_screen)
		return 0;

	err = top_plain__print(&top->plain, &top->ranking);
	set_poll_timer(top);
	return err;
}

static void open_detail(struct top *top)
{
	struct target *all = &top->session.target;

	/* The list's session is to pass over our probes, and not warn of another profiler. */
	target__check(all, false);
	detail__open(&top->detail, top_view__selected(&top->view)->subject, top->config->events,
		     top->config->session.counter.raw);
	messages__receive(top->log);
	while (link__next(&all->last_link))
		;
	top->view.paused = false;
	restart_timers(top);
}

static void open_lines(struct top *top)
{
	lines_page__open(&top->lines, top_view__selected(&top->view)->subject);
	messages__receive(top->log);
	top->view.paused = false;
	restart_timers(top);
}

static void close_detail(struct top *top)
{
	lines_page__close(&top->lines);
	read_detail(top, true);
	detail__close(&top->detail);
	set_poll_timer(top);
}

/* A stopped process would keep its probes, the run statistics and unloaded programs for good. */
static int hold_stop_signal(struct top *top)
{
	sigemptyset(&top->stop_signal);
	sigaddset(&top->stop_signal, SIGTSTP);
	sigprocmask(SIG_BLOCK, &top->stop_signal, NULL);
	top->stop_fd = signalfd(-1, &top->stop_signal, SFD_CLOEXEC);
	if (top->stop_fd < 0)
		return pr_errno("cannot wait for signals");
	loop__watch_input(&top->loop, top->stop_fd);
	return 0;
}

static int suspend_if_asked(struct top *top)
{
	sigset_t pending;

	if (sigpending(&pending) || !sigismember(&pending, SIGTSTP))
		return 0;
	close_detail(top);
	session__close(&top->session);

	/* We stop here. ncurses has a handler that gives the terminal back for the time between. */
	sigprocmask(SIG_UNBLOCK, &top->stop_signal, NULL);
	sigprocmask(SIG_BLOCK, &top->stop_signal, NULL);

	if (top->on_screen)
		screen__resize();
	return start(top);
}

/* Returns whether there were any. */
static bool read_keys(struct top *top)
{
	int key, nr = 0;

	for (; !top->done && (key = screen__key()) != INPUT_NONE; nr++) {
		enum top_action action = top_view__key(&top->view, key);

		if (action == TOP_OPEN)
			open_detail(top);
		else if (action == TOP_SAMPLE)
			open_lines(top);
		else if (action == TOP_CLOSE)
			close_detail(top);
		else if (action == TOP_SUSPEND)
			kill(0, SIGTSTP);
		top->done = action == TOP_QUIT;
	}
	/* A terminal that has hung up is readable for ever, and under nohup no signal tells. */
	top->done |= !isatty(STDIN_FILENO);
	return nr;
}

static int handle(struct top *top, int event)
{
	switch (event) {
	case LOOP_SIGNAL:
		top->done = true;
		return 0;
	case LOOP_RESIZE:
		screen__resize();
		return 0;
	case LOOP_INTERVAL:
		return refresh(top);
	case LOOP_POLL:
		return poll_all(top);
	default:
		return MIN(event, 0);
	}
}

static bool reached_count(const struct top *top)
{
	return top->intervals && top->intervals == top->config->interval_count &&
	       !top_plain__is_behind(&top->plain);
}

static int run_loop(struct top *top)
{
	int event = 0, err;

	top->on_screen = !top->config->plain && screen__open();
	top->config->session.knows_hooks = top->on_screen;
	top->loop.wants_resize = top->on_screen;
	top->log = top->on_screen ? &top->messages : NULL;
	if (top->on_screen)
		loop__watch_input(&top->loop, STDIN_FILENO);
	messages__receive(top->log);

	for (err = start(top); !err && !top->done && !reached_count(top);) {
		/* After any event: the loop puts timers before input, and one may always be due. */
		bool typed = top->on_screen && read_keys(top);

		err = suspend_if_asked(top);
		if (err || top->done)
			break;
		if (top->on_screen && (typed || event != LOOP_POLL))
			top_view__draw(&top->view);
		event = loop__wait(&top->loop);
		err = handle(top, event);
	}
	return err;
}

static void top__exit(struct top *top)
{
	lines_page__close(&top->lines);
	detail__close(&top->detail);
	session__close(&top->session);
	screen__close();
	/* What -n has asked for must not vanish with the screen. */
	if (top->on_screen && reached_count(top))
		top_table__print(&top->ranking, stdout);
	messages__receive(NULL);
	messages__print(&top->messages, log__verbosity(), stderr);
	messages__exit(&top->messages);
	blob__exit(&top->plain.text);
	ranking__exit(&top->ranking);
	close_fd(&top->stop_fd);
	loop__exit(&top->loop);
}

int top__run(struct top_config *config)
{
	__cleanup(top__exit) struct top top = { .config = config,
						.ranking.config = config->ranking,
						.stop_fd = -1 };
	struct session_config *session = &config->session;
	int err;

	top.view = (struct top_view){ .ranking = &top.ranking,
				      .messages = &top.messages,
				      .detail = &top.detail.page,
				      .lines = &top.lines };
	ranking__arrange(&top.ranking);
	session->target.details = DETAILS_SOON;
	session->target.per_subject = session->counter.open_ended = true;
	err = first_of(evlist__parse(&session->evlist, "run_cnt,run_time"),
		       session_config__finish(session));
	/* The ranking sorts all programs itself, so the report need not sort the idle ones. */
	session->layout.hide_idle = true;
	err = first_of(err, loop__init(&top.loop), hold_stop_signal(&top), run_loop(&top));

	/* A reader that has seen enough, as in "| head", is no failure. */
	return err == -EPIPE ? 0 : err;
}
