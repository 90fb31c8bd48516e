// SPDX-License-Identifier: GPL-2.0-only
/* Any sequence of blocks, sent as the plugin would send it, must leave the host with a profile. */
#include <sys/socket.h>

#include "base/log.h"
#include "trace/attribute.h"
#include "trace/observer.h"

#define MAX_STEPS 1000
#define BASE	  0xffffffff81000000
#define PLACE	  0x100 /* each landmark and each function has so many bytes */
#define NR_PLACES 8

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void boot(struct tracker *tracker)
{
	static const char *const landmarks[] = { "irq_entries_start", "asm_exc_page_fault",
						 "__switch_to_asm", "copy_thread" };
	u64 at = BASE;

	for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++, at += PLACE)
		landmarks__add(&tracker->landmarks, landmarks[i], at, at + PLACE);
	for (u32 id = 1; id <= 2; id++) {
		struct jit_prog *jit = xcalloc(1, sizeof(*jit));

		jit->name = xstrdup("prog");
		for (int i = 0; i < 2; i++, at += PLACE)
			*vec__push(&jit->funcs) = (struct jit_func){ jit, xstrdup("func"),
								     .start = at,
								     .end = at + PLACE };
		prog_accounts__add(&tracker->progs, id, jit);
	}
	tracker->measuring = true;
}

/* Three bytes give a block's address, its last instruction, and what it touches. */
static void send_step(int fd, const u8 *bytes)
{
	u64 address = BASE + (u64)(bytes[0] % NR_PLACES) * PLACE + bytes[0] / NR_PLACES;
	u64 id = bytes[0] << 9 | bytes[1] << 1 | 1;
	const u64 words[] = {
		WORD_DATA | DATA_CODE << DATA_KIND_SHIFT | 20 << DATA_LEN_SHIFT,
		id,
		address,
		0x019001 | (u64)bytes[1] << 24,
		WORD_ACCESS | (bytes[2] & 1) << ACCESS_STORE_SHIFT |
			(u64)(bytes[2] & 6) << ACCESS_ADDRESS_SHIFT,
		WORD_RAN | (bytes[2] & 8 ? 1 : 2) << RAN_COUNT_SHIFT | id << RAN_ID_SHIFT,
	};

	send(fd, words, sizeof(words), 0);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	__cleanup(profiles__exit) struct profiles profiles = {};
	__cleanup(observer__exit) struct observer observer;
	__close int fd = -1;

	log__redirect(log__discard, NULL);
	if (observer__init(&observer, true, NULL) ||
	    !timing__start(&observer.tracker.timing, observer.tracker.arch))
		abort();
	boot(&observer.tracker);
	fd = tap__connect(&observer.tap);
	for (size_t i = 0; i < MIN(size / 3, MAX_STEPS); i++) {
		send_step(fd, data + 3 * i);
		if (tap__read(&observer.tap) != 1)
			abort();
	}
	vec__for_each(&observer.tracker.progs.all, account)
		attribute_runs(&profiles, profiles__add(&profiles, NULL, "prog"), *account,
			       &observer.code);
	return 0;
}
