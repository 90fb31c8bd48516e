// SPDX-License-Identifier: GPL-2.0-only
#include "trace/accounts.h"

/* A measurement may have a tick more or less at each of its ends. */
#define UNSURE_TICKS 2

/* The position of the first function that ends after @address. */
static size_t position_of(const struct prog_accounts *accounts, u64 address)
{
	return vec__bisect(&accounts->loaded, range, range->func->end <= address);
}

void prog_accounts__unload(struct prog_accounts *accounts, const struct prog_account *account)
{
	vec__remove_if(&accounts->loaded, range, range->account == account);
	accounts->generation++;
}

/* A program that was at these addresses must have gone. */
static void clear_addresses(struct prog_accounts *accounts, const struct jit_func *func)
{
	for (;;) {
		size_t at = position_of(accounts, func->start);

		if (at == accounts->loaded.nr ||
		    accounts->loaded.items[at].func->start >= func->end)
			return;
		prog_accounts__unload(accounts, accounts->loaded.items[at].account);
	}
}

struct prog_account *prog_accounts__add(struct prog_accounts *accounts, u32 id,
					struct jit_prog *jit)
{
	struct prog_account *account = xcalloc(1, sizeof(*account));

	account->id = id;
	account->jit = jit;
	account->entry = jit->funcs.items;
	*vec__push(&accounts->all) = account;
	vec__for_each(&jit->funcs, func) {
		if (func->start >= func->end)
			continue;
		clear_addresses(accounts, func);
		*vec__insert(&accounts->loaded, position_of(accounts, func->start)) =
			(struct func_range){ func, account };
	}
	accounts->generation++;
	return account;
}

void prog_accounts__exit(struct prog_accounts *accounts)
{
	vec__for_each(&accounts->all, account) {
		measured_runs__exit(&(*account)->measured);
		jit_prog__free((*account)->jit);
		free((*account)->all.hists);
		free(*account);
	}
	vec__free(&accounts->all);
	vec__free(&accounts->loaded);
}

struct prog_account *prog_accounts__find(const struct prog_accounts *accounts, u32 id)
{
	size_t at = vec__bisect(&accounts->all, account, (*account)->id < id);

	if (at == accounts->all.nr || accounts->all.items[at]->id != id)
		return NULL;
	return accounts->all.items[at];
}

const struct func_range *prog_accounts__at(const struct prog_accounts *accounts, u64 address)
{
	size_t at = position_of(accounts, address);

	if (at == accounts->loaded.nr || accounts->loaded.items[at].func->start > address)
		return NULL;
	return &accounts->loaded.items[at];
}

void measured_runs__exit(struct measured_runs *measured)
{
	call_tree__exit(&measured->tree);
	*measured = (struct measured_runs){};
}

u64 measured_runs__unsure(const struct measured_runs *measured)
{
	return measured->contested_runs + (measured->follows_the_clock ? UNSURE_TICKS : 0);
}
