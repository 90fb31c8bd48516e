// SPDX-License-Identifier: GPL-2.0-only
#include "counter/shared/accounts.h"

#include <bpf/bpf.h>

#include "base/log.h"

#define WATCH_TRIES    1000
#define WATCH_NAP_USEC 1000
#define RESCANS_MAX    16

static const u16 nobody[SHARED_FOLLOWERS];

struct thread_watch {
	struct shared_objects *objects;
	int follower;
	bool inherit;
	bool from_exec;
	u16 member; /* for the current thread */
};

/* Each account that has ever been used. */
#define for_each_account(objects, it)                                          \
	for (struct shared_account *it = (objects)->accounts + 1;              \
	     it - (objects)->accounts <                                        \
	     MIN(shared_load((objects)->state->nr_accounts), SHARED_ACCOUNTS); \
	     it++)

static struct shared_account *account_of(const struct shared_objects *objects, u32 ref)
{
	struct shared_account *account =
		&objects->accounts[SHARED_REF_INDEX(ref) % SHARED_ACCOUNTS];

	return ref && account->ref == ref ? account : NULL;
}

/* Returns an account without tasks that has exactly these members, or else a new one. */
static struct shared_account *vacant_account(const struct thread_watch *watch, const u16 *members)
{
	struct shared_objects *objects = watch->objects;
	struct shared_account *fresh = NULL;
	u32 index = MAX(objects->state->nr_accounts, 1);

	for_each_account(objects, account) {
		if (!account->ref)
			fresh = fresh ?: account;
		else if (members != nobody && !shared_load(account->holders) &&
			 !memcmp(account->members, members, sizeof(nobody)))
			return account;
	}
	if (!fresh && index >= SHARED_ACCOUNTS)
		return NULL;
	if (!fresh) {
		fresh = &objects->accounts[index];
		shared_store(objects->state->nr_accounts, index + 1);
	}

	memset(&fresh->sums, 0, sizeof(fresh->sums));
	fresh->holders = fresh->dropped = 0;
	shared_store(fresh->ref, SHARED_REF(fresh - objects->accounts, ++fresh->generation));
	for (int i = 0; i < SHARED_FOLLOWERS; i++)
		shared_store(fresh->members[i], members[i]);
	return fresh;
}

/*
 * Returns a reference to an account like @old that we can join, or 0. That is @old itself if the
 * current task, with its @holds references, is the only one there.
 */
static u32 choose_account(const struct thread_watch *watch, struct shared_account *old, u32 holds)
{
	struct shared_account *account = old;

	if (!old || !holds || shared_load(old->holders) != holds)
		account = vacant_account(watch, old ? old->members : nobody);
	return account ? account->ref : 0;
}

static int choose_accounts(const struct thread_watch *watch, struct shared_request *request)
{
	struct shared_account *own = account_of(watch->objects, request->old.own);
	struct shared_account *inherited = account_of(watch->objects, request->old.inherited);
	union shared_refs *refs = &request->new.refs;

	if (own == inherited) {
		/* Without inheritance, the children keep the old account and the task leaves. */
		refs->own = choose_account(watch, own, watch->inherit ? 2 : 0);
		refs->inherited = watch->inherit ? refs->own : request->old.inherited;
	} else {
		refs->own = choose_account(watch, own, 1);
		refs->inherited = watch->inherit ? choose_account(watch, inherited, 1) :
						   request->old.inherited;
	}
	if (watch->from_exec)
		request->new.pre_exec = choose_account(watch, NULL, 0);

	if (refs->own && (refs->inherited || !watch->inherit) &&
	    (request->new.pre_exec || !watch->from_exec))
		return 0;
	return pr_err(
		-ENOSPC,
		"too many threads are named by sessions that share counters: the limit is %d" HINT
		"count their cgroup, or drop --bpf-counters and :b",
		SHARED_ACCOUNTS - 1);
}

/* Runs perf_bpf_watch on the task of @link, and returns its enum watch_result. */
static int visit(const struct shared_objects *objects, int link)
{
	__close int fd = bpf_iter_create(link);
	char visited[2];
	ssize_t nr = fd < 0 ? -1 : read(fd, visited, sizeof(visited));

	if (nr < 0)
		return pr_errno("cannot look up a task");
	if (nr > 1)
		return pr_err(-EOPNOTSUPP, "sharing counters between tasks needs Linux 6.1");
	return nr ? (int)objects->state->request.result : WATCH_GONE;
}

static void join_account(const struct thread_watch *watch, u32 ref, u16 member)
{
	struct shared_account *account = account_of(watch->objects, ref);

	if (account)
		shared_store(account->members[watch->follower], member);
}

static int try_thread(const struct thread_watch *watch, int link)
{
	struct shared_request *request = &watch->objects->state->request;
	const struct shared_account *own;
	int result;

	*request = (struct shared_request){};
	result = visit(watch->objects, link);
	if (result != WATCH_DONE)
		return result;
	/* It was started by a thread that we watch already, and there is nothing left to do. */
	own = account_of(watch->objects, request->old.own);
	if (own && own->members[watch->follower])
		return WATCH_GONE;
	result = choose_accounts(watch, request) ?: visit(watch->objects, link);
	if (result != WATCH_DONE)
		return result;

	/* We join last: had the task exited in the meantime, other tasks would hold the account. */
	join_account(watch, request->new.refs.own, watch->member);
	if (watch->inherit)
		join_account(watch, request->new.refs.inherited, watch->member);
	join_account(watch, request->new.pre_exec, SHARED_MEMBER_PRE_EXEC);
	return WATCH_DONE;
}

/* Returns whether the thread was still there, and new to us. */
static int watch_thread(const struct thread_watch *watch, u32 tid)
{
	union bpf_iter_link_info which = { .task.tid = tid };
	LIBBPF_OPTS(bpf_link_create_opts, opts, .iter_info = &which,
		    .iter_info_len = sizeof(which));
	__close int link = bpf_link_create(watch->objects->fds[PROG_WATCH], 0, BPF_TRACE_ITER,
					   &opts);
	int result;

	if (link < 0)
		return pr_errno("cannot look up thread %u", tid);
	for (int i = 0; (result = try_thread(watch, link)) == WATCH_AGAIN; i++) {
		if (i == WATCH_TRIES)
			return pr_err(-EAGAIN, "cannot watch thread %u: it is still starting", tid);
		usleep(WATCH_NAP_USEC);
	}
	if (result == WATCH_FULL)
		return pr_err(
			-ENOSPC,
			"too many tasks are counted with shared counters: the limit is %d" HINT
			"count their cgroup, or drop --bpf-counters and :b",
			SHARED_TASKS);
	return result < 0 ? result : result == WATCH_DONE;
}

/*
 * A thread that started after we listed its process, from one that we did not watch yet, is in
 * neither the list nor an account. It counts towards the first thread. Returns how many there were.
 */
static int watch_new_threads(struct thread_watch *watch, const struct tasks *tasks, int pid)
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

int accounts__watch(struct shared_objects *objects, int follower, const struct tasks *tasks,
		    bool inherit, bool from_exec)
{
	struct thread_watch watch = { objects, follower, inherit, from_exec, 0 };
	int ret = 0;

	if (tasks->threads.nr >= SHARED_ACCOUNTS)
		return pr_err(-E2BIG,
			      "too many threads for shared counters: the limit is %d" HINT
			      "count their cgroup, or drop --bpf-counters and :b",
			      SHARED_ACCOUNTS - 1);
	vec__for_each(&tasks->threads, thread) {
		watch.member++;
		ret = ret < 0 ? ret : watch_thread(&watch, (*thread)->id);
	}
	vec__for_each(&tasks->pids, pid) {
		for (int i = 0; inherit && ret >= 0 && i < RESCANS_MAX; i++) {
			ret = watch_new_threads(&watch, tasks, *pid);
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

u32 accounts__read(const struct shared_objects *objects, int follower, struct shared_sums *sums,
		   size_t nr_threads)
{
	u32 dropped = 0;

	for_each_account(objects, account) {
		u16 member = shared_load(account->members[follower]);

		if (member == SHARED_MEMBER_PRE_EXEC) {
			shared_sums__add(sums, &account->sums, -1);
		} else if (member && member <= nr_threads) {
			shared_sums__add(&sums[member - 1], &account->sums, 1);
			dropped += shared_load(account->dropped);
		}
	}
	return dropped;
}

void accounts__release(struct shared_objects *objects, int follower)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts);
	bool had_tasks = false;

	for_each_account(objects, account) {
		shared_store(account->members[follower], 0);
		if (!memcmp(account->members, nobody, sizeof(nobody)))
			shared_store(account->ref, 0);
		had_tasks |= !account->ref && account->holders;
	}
	if (!had_tasks || bpf_prog_test_run_opts(objects->fds[PROG_SWEEP], &opts))
		return;
	for_each_account(objects, account) {
		if (!account->ref)
			account->holders = 0;
	}
}
