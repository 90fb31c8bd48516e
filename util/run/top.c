// SPDX-License-Identifier: GPL-2.0-only
#include "run/top.h"

#include "base/clock.h"
#include "format/screen.h"
#include "format/top_table.h"
#include "run/closeup.h"
#include "run/loop.h"
#include "run/whereabouts.h"

/* A page that has just been opened does not stay empty for a whole interval. */
#define FIRST_INTERVAL (250 * NSEC_PER_MSEC)

struct top {
	struct top_config *config;
	struct loop loop;
	struct session session;
	struct ranking ranking;
	struct whereabouts whereabouts;
	long intervals;
	bool done;

	bool on_screen;
	struct top_view view;
	struct inbox inbox;
	struct closeup closeup;
	struct true_cost probed; /* of a profile that was closed since the last refresh */
};

static void listen_again(struct top *top)
{
	inbox__receive(top->on_screen ? &top->inbox : NULL);
}

/* The list can wait a second to learn of a program, whose runs are all counted even then. */
static void set_tick(struct top *top)
{
	u64 period = top->config->interval > NSEC_PER_SEC ? session__tick_period(&top->session) : 0;

	if (top->closeup.counting)
		period = session__tick_period(&top->closeup.session);
	top->loop.tick = loop__every(period, clock__now());
}

static void restart_timers(struct top *top)
{
	u64 now = clock__now(), interval = top->config->interval;

	set_tick(top);
	top->loop.interval = loop__every(interval, now);
	if (top->on_screen)
		top->loop.interval.next = now + MIN(interval, FIRST_INTERVAL);
}

static int start(struct top *top)
{
	int err = first_of(session__open(&top->session, &top->config->session, NULL),
			   session__start(&top->session));

	if (!err)
		restart_timers(top);
	return err;
}

static int tick(struct top *top)
{
	closeup__tick(&top->closeup);
	listen_again(top);
	return session__tick(&top->session);
}

static int refresh(struct top *top)
{
	__cleanup(report__exit) struct report report = {};
	struct true_cost probed = take(top->probed, (struct true_cost){});
	int err;

	if (top->view.paused)
		closeup__tick(&top->closeup);
	else
		closeup__read(&top->closeup, false);
	listen_again(top);

	/* Also in a pause, since reading is what lets go of the programs that are gone. */
	err = session__read(&top->session, &report, false);
	if (err || top->view.paused)
		return err;
	if (top->closeup.probed)
		probed = closeup__cost(&top->closeup);
	whereabouts__refresh(&top->whereabouts, &top->ranking,
			     ranking__update(&top->ranking, &report, &probed));
	ranking__arrange(&top->ranking);
	top->done = ++top->intervals == top->config->interval_count;
	if (top->on_screen)
		return 0;

	top_table__print(&top->ranking, stdout);
	if (fflush(stdout))
		return errno == EPIPE ? -EPIPE : pr_errno("cannot write the results");
	return 0;
}

static void open_profile(struct top *top)
{
	struct target *all = &top->session.target;

	/* The list's session is to pass over our probes, and not warn of another profiler. */
	target__check(all, false);
	closeup__open(&top->closeup, top_view__selected(&top->view)->subject, top->config->events,
		      top->config->session.counter.raw);
	listen_again(top);
	while (link__next(&all->last_link))
		;
	top->view.paused = false;
	restart_timers(top);
}

static void close_profile(struct top *top)
{
	closeup__read(&top->closeup, true);
	listen_again(top);
	if (top->closeup.probed)
		top->probed = closeup__cost(&top->closeup);
	closeup__close(&top->closeup);
	set_tick(top);
}

/* A stopped process would keep its probes, the run statistics and unloaded programs for good. */
static int suspend(struct top *top)
{
	close_profile(top);
	session__close(&top->session);
	screen__suspend();
	top->probed = (struct true_cost){};
	return start(top);
}

static int read_keys(struct top *top)
{
	int key, err = 0;

	while (!err && !top->done && (key = screen__key()) != INPUT_NONE) {
		enum top_action action = top_view__key(&top->view, key);

		if (action == TOP_OPEN)
			open_profile(top);
		else if (action == TOP_CLOSE)
			close_profile(top);
		else if (action == TOP_SUSPEND)
			err = suspend(top);
		top->done = action == TOP_QUIT;
	}
	/* A terminal that has hung up is readable for ever, and under nohup no signal tells. */
	top->done |= !isatty(STDIN_FILENO);
	return err;
}

static int handle(struct top *top, int event)
{
	switch (event) {
	case LOOP_SIGNAL:
		top->done = true;
		return 0;
	case LOOP_RESIZE:
		if (top->on_screen)
			screen__resize();
		return 0;
	case LOOP_INTERVAL:
		return refresh(top);
	case LOOP_TICK:
		return tick(top);
	case LOOP_INPUT:
		return read_keys(top);
	default:
		return MIN(event, 0);
	}
}

static int watch(struct top *top)
{
	int event = 0, err;

	top->on_screen = !top->config->plain && screen__open();
	if (top->on_screen)
		loop__watch_input(&top->loop, STDIN_FILENO);
	listen_again(top);

	for (err = start(top); !err && !top->done;) {
		if (top->on_screen && event != LOOP_TICK)
			top_view__draw(&top->view);
		event = loop__wait(&top->loop);
		err = handle(top, event);
	}
	return err;
}

static void top__exit(struct top *top)
{
	closeup__close(&top->closeup);
	session__close(&top->session);
	screen__close();
	inbox__receive(NULL);
	inbox__print(&top->inbox, log__verbosity(), stderr);
	inbox__exit(&top->inbox);
	ranking__exit(&top->ranking);
	loop__exit(&top->loop);
}

int top__run(struct top_config *config)
{
	__cleanup(top__exit) struct top top = { .config = config,
						.ranking.config = config->ranking };
	struct session_config *session = &config->session;
	int err;

	top.view = (struct top_view){ .ranking = &top.ranking,
				      .inbox = &top.inbox,
				      .profile = &top.closeup.profile };
	ranking__arrange(&top.ranking);
	session->target.per_subject = session->counter.open_ended = true;
	err = first_of(evlist__parse(&session->evlist, "run_cnt,run_time"),
		       session_config__finish(session));
	/* The ranking takes all places and sorts them itself, so spare the report most of that. */
	session->layout.hide_idle = true;
	err = err ?: loop__init(&top.loop) ?: watch(&top);

	/* A reader that has seen enough, as in "| head", is no failure. */
	if (err == -EPIPE)
		clearerr(stdout);
	return !err || err == -EPIPE ? STATUS_OK : STATUS_FAILED;
}
