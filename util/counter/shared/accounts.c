// SPDX-License-Identifier: GPL-2.0-only
#include "counter/shared/accounts.h"

#include <bpf/bpf.h>

#include "base/log.h"

#define WATCH_TRIES    1000
#define WATCH_NAP_USEC 1000
#define RESCANS_MAX    16

static const u16 nobody[HUB_SEATS];

struct watch {
	struct hub *hub;
	int seat;
	bool inherit;
	bool from_exec;
	u16 member; /* for the thread in hand */
};

/* Past the last account that has been used. */
static struct hub_account *end_of(const struct hub *hub)
{
	return hub->accounts + MIN(shared_load(hub->state->nr_accounts), HUB_ACCOUNTS);
}

static struct hub_account *account_of(const struct hub *hub, u32 ref)
{
	struct hub_account *account = &hub->accounts[HUB_REF_INDEX(ref) % HUB_ACCOUNTS];

	return ref && account->ref == ref ? account : NULL;
}

/* An account without tasks that has just these members, if there is one, or else a new one. */
static struct hub_account *vacant_account(const struct watch *watch, const u16 *members)
{
	struct hub *hub = watch->hub;
	struct hub_account *fresh = NULL;
	u32 index = MAX(hub->state->nr_accounts, 1);

	for (struct hub_account *account = hub->accounts + 1; account < end_of(hub); account++) {
		if (!account->ref)
			fresh = fresh ?: account;
		else if (members != nobody && !shared_load(account->holders) &&
			 !memcmp(account->members, members, sizeof(nobody)))
			return account;
	}
	if (!fresh && index >= HUB_ACCOUNTS)
		return NULL;
	if (!fresh) {
		fresh = &hub->accounts[index];
		shared_store(hub->state->nr_accounts, index + 1);
	}

	memset(&fresh->sums, 0, sizeof(fresh->sums));
	fresh->holders = fresh->dropped = 0;
	shared_store(fresh->ref, HUB_REF(fresh - hub->accounts, ++fresh->generation));
	for (int i = 0; i < HUB_SEATS; i++)
		shared_store(fresh->members[i], members[i]);
	return fresh;
}

/*
 * Returns a reference to an account like @old that we can join, or 0. That is @old itself if the
 * task in hand, with its @holds references, is the only one there.
 */
static u32 choose_account(const struct watch *watch, struct hub_account *old, u32 holds)
{
	struct hub_account *account = old;

	if (!old || !holds || shared_load(old->holders) != holds)
		account = vacant_account(watch, old ? old->members : nobody);
	return account ? account->ref : 0;
}

static int plan_move(const struct watch *watch, struct hub_request *request)
{
	struct hub_account *own = account_of(watch->hub, request->old.own);
	struct hub_account *heir = account_of(watch->hub, request->old.heir);
	union hub_refs *refs = &request->new.refs;

	if (own == heir) {
		/* Without inheritance, the children keep the old account and the task leaves. */
		refs->own = choose_account(watch, own, watch->inherit ? 2 : 0);
		refs->heir = watch->inherit ? refs->own : request->old.heir;
	} else {
		refs->own = choose_account(watch, own, 1);
		refs->heir = watch->inherit ? choose_account(watch, heir, 1) : request->old.heir;
	}
	if (watch->from_exec)
		request->new.prelude = choose_account(watch, NULL, 0);

	if (refs->own && (refs->heir || !watch->inherit) &&
	    (request->new.prelude || !watch->from_exec))
		return 0;
	return pr_err(
		-ENOSPC,
		"too many threads are named by sessions that share counters: the limit is %d" HINT
		"count their cgroup, or drop --bpf-counters and :b",
		HUB_ACCOUNTS - 1);
}

/* Runs perf_bpf_watch on the task of @link, and returns its verdict. */
static int visit(const struct hub *hub, int link)
{
	__close int fd = bpf_iter_create(link);
	char visited[2];
	ssize_t nr = fd < 0 ? -1 : read(fd, visited, sizeof(visited));

	if (nr < 0)
		return pr_errno("cannot look up a task");
	if (nr > 1)
		return pr_err(-EOPNOTSUPP, "sharing counters between tasks needs Linux 6.1");
	return nr ? (int)hub->state->request.verdict : HUB_GONE;
}

static void join_account(const struct watch *watch, u32 ref, u16 member)
{
	struct hub_account *account = account_of(watch->hub, ref);

	if (account)
		shared_store(account->members[watch->seat], member);
}

static int try_thread(const struct watch *watch, int link)
{
	struct hub_request *request = &watch->hub->state->request;
	const struct hub_account *own;
	int verdict;

	*request = (struct hub_request){};
	verdict = visit(watch->hub, link);
	if (verdict != HUB_DONE)
		return verdict;
	/* It was started by a thread that we watch already, and there is nothing left to do. */
	own = account_of(watch->hub, request->old.own);
	if (own && own->members[watch->seat])
		return HUB_GONE;
	verdict = plan_move(watch, request) ?: visit(watch->hub, link);
	if (verdict != HUB_DONE)
		return verdict;

	/* Only now: had the task exited since the look, the holders would have been others. */
	join_account(watch, request->new.refs.own, watch->member);
	if (watch->inherit)
		join_account(watch, request->new.refs.heir, watch->member);
	join_account(watch, request->new.prelude, HUB_MEMBER_PRELUDE);
	return HUB_DONE;
}

/* Returns whether the thread was still there, and new to us. */
static int watch_thread(const struct watch *watch, u32 tid)
{
	union bpf_iter_link_info which = { .task.tid = tid };
	LIBBPF_OPTS(bpf_link_create_opts, opts, .iter_info = &which,
		    .iter_info_len = sizeof(which));
	__close int link = bpf_link_create(watch->hub->fds[PROG_WATCH], 0, BPF_TRACE_ITER, &opts);
	int verdict;

	if (link < 0)
		return pr_errno("cannot look up thread %u", tid);
	for (int i = 0; (verdict = try_thread(watch, link)) == HUB_AGAIN; i++) {
		if (i == WATCH_TRIES)
			return pr_err(-EAGAIN, "cannot watch thread %u: it is still starting", tid);
		usleep(WATCH_NAP_USEC);
	}
	if (verdict == HUB_FULL)
		return pr_err(
			-ENOSPC,
			"too many tasks are counted with shared counters: the limit is %d" HINT
			"count their cgroup, or drop --bpf-counters and :b",
			HUB_TASKS);
	return verdict < 0 ? verdict : verdict == HUB_DONE;
}

/*
 * A thread that started after we listed its process, from one that we did not watch yet, is in
 * neither the list nor an account. It counts towards the first thread. Returns how many there were.
 */
static int watch_latecomers(struct watch *watch, const struct tasks *tasks, int pid)
{
	__cleanup(tasks__exit) struct tasks now = {};
	int nr = 0;

	watch->member = 1 + MAX(tasks__find(tasks, pid), 0);
	tasks__add_process(&now, pid);
	vec__for_each(&now.threads, thread) {
		u32 tid = (*thread)->id;
		int ret = tasks__find(tasks, tid) < 0 ? watch_thread(watch, tid) : 0;

		if (ret < 0)
			return ret;
		nr += ret;
	}
	return nr;
}

int accounts__watch(struct seat *seat, const struct tasks *tasks, bool inherit, bool from_exec)
{
	struct watch watch = { &seat->hub, seat->number, inherit, from_exec, 0 };
	int ret = 0;

	if (tasks->threads.nr >= HUB_ACCOUNTS)
		return pr_err(-E2BIG,
			      "too many threads for shared counters: the limit is %d" HINT
			      "count their cgroup, or drop --bpf-counters and :b",
			      HUB_ACCOUNTS - 1);
	vec__for_each(&tasks->threads, thread) {
		watch.member++;
		ret = ret < 0 ? ret : watch_thread(&watch, (*thread)->id);
	}
	vec__for_each(&tasks->pids, pid) {
		for (int i = 0; inherit && ret >= 0 && i < RESCANS_MAX; i++) {
			ret = watch_latecomers(&watch, tasks, *pid);
			if (!ret)
				break;
		}
		if (inherit && ret > 0)
			pr_warn("process %d starts threads faster than they can be found, and some "
				"may not be counted",
				*pid);
	}
	return MIN(ret, 0);
}

u32 accounts__read(const struct seat *seat, struct hub_sums *sums, size_t nr_threads)
{
	const struct hub *hub = &seat->hub;
	u32 dropped = 0;

	for (struct hub_account *account = hub->accounts + 1; account < end_of(hub); account++) {
		u16 member = shared_load(account->members[seat->number]);

		if (member == HUB_MEMBER_PRELUDE) {
			hub_sums__add(sums, &account->sums, -1);
		} else if (member && member <= nr_threads) {
			hub_sums__add(&sums[member - 1], &account->sums, 1);
			dropped += shared_load(account->dropped);
		}
	}
	return dropped;
}

void accounts__release(struct hub *hub, int seat)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts);
	bool had_tasks = false;

	for (struct hub_account *account = hub->accounts + 1; account < end_of(hub); account++) {
		shared_store(account->members[seat], 0);
		if (!memcmp(account->members, nobody, sizeof(nobody)))
			shared_store(account->ref, 0);
		had_tasks |= !account->ref && account->holders;
	}
	if (!had_tasks || bpf_prog_test_run_opts(hub->fds[PROG_SWEEP], &opts))
		return;
	for (struct hub_account *account = hub->accounts + 1; account < end_of(hub); account++) {
		if (!account->ref)
			account->holders = 0;
	}
}
