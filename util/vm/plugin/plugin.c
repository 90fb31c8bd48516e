// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that QEMU loads. It passes on which blocks run and what memory they touch, as
 * protocol.h describes, and interprets nothing.
 *
 * A fault or an access to a device can end a block early. So each instruction adds one to a counter,
 * which QEMU does inline, and a block is reported when the next one starts. With -icount all CPUs
 * take turns on one thread, so nothing here needs a lock.
 *
 * From version 9 on, QEMU then fixes the CPU's number in the code that it translates, though all
 * CPUs share that code, and crashes on the inline counter of any CPU but the first. So with several
 * CPUs there, a callback does the counting, and registers tell the CPUs apart (cpus.h).
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "vm/plugin/cpus.h"
#include "vm/plugin/protocol.h"
#include "vm/plugin/qemu_api.h"

#define BUFFER_WORDS 16384
#define NO_CPU	     (~0U)

int qemu_plugin_version = PLUGIN_VERSION_PLACEHOLDER;

static u64 plugin_id;
static int api_version;
static int host_fd;
static bool numbers_are_wrong; /* those of the CPUs, which QEMU gives to callbacks */

static enum trace_level level;	      /* what is passed on now */
static enum trace_level instrumented; /* what the translated code calls us for */

static u64 buffer[BUFFER_WORDS];
static size_t nr_words;

static u64 running_block; /* its id, or 0 */
static unsigned int running_cpu = NO_CPU;
static u64 shared_counter;
static u64 *executed = &shared_counter; /* instructions of the running block */
static struct qemu_scoreboard *scoreboard;

/* Without the host, the guest has nobody to work for. */
static void transfer(bool sending, void *data, size_t len)
{
	for (char *rest = data; len;) {
		ssize_t done = sending ? write(host_fd, rest, len) : read(host_fd, rest, len);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			_exit(EXIT_FAILURE);
		rest += done;
		len -= done;
	}
}

static void flush(void)
{
	transfer(true, buffer, nr_words * sizeof(*buffer));
	nr_words = 0;
}

static inline void put(u64 word)
{
	buffer[nr_words++] = word;
	if (nr_words == BUFFER_WORDS)
		flush();
}

static void put_data(enum data_kind kind, const void *data, size_t len)
{
	put(WORD_DATA | kind << DATA_KIND_SHIFT | len << DATA_LEN_SHIFT);
	for (size_t at = 0; at < len; at += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, (const char *)data + at, MIN(len - at, sizeof(word)));
		put(word);
	}
}

static inline void end_block(void)
{
	if (running_block)
		put(WORD_RAN | *executed << RAN_COUNT_SHIFT | running_block << RAN_ID_SHIFT);
	running_block = 0;
}

static inline void follow_cpu(unsigned int cpu)
{
	if (numbers_are_wrong)
		cpu = cpus__identify();
	if (cpu != running_cpu)
		put(WORD_CPU | (u64)cpu << CPU_SHIFT);
	running_cpu = cpu;
}

static void on_block(unsigned int cpu, void *id)
{
	if (level == TRACE_OFF)
		return;
	end_block();
	follow_cpu(cpu);
	running_block = ptr_to_u64(id);
	*executed = 0;
}

static void on_insn(unsigned int cpu __maybe_unused, void *data __maybe_unused)
{
	(*executed)++;
}

static void on_access(unsigned int cpu __maybe_unused, uint32_t access, uint64_t address,
		      void *insn)
{
	if (!running_block)
		return;
	put(WORD_ACCESS | qemu_plugin_mem_is_store(access) << ACCESS_STORE_SHIFT |
	    qemu_plugin_mem_size_shift(access) << ACCESS_SIZE_SHIFT |
	    ptr_to_u64(insn) << ACCESS_INSN_SHIFT | address << ACCESS_ADDRESS_SHIFT);
}

static void watch_translations(void);

static void on_call(unsigned int cpu, void *page)
{
	struct mailbox *mailbox = (void *)((char *)page + MAILBOX_OFFSET);
	size_t header = offsetof(struct mailbox, piece);

	end_block();
	follow_cpu(cpu);
	put_data(DATA_MAILBOX, mailbox, header + MIN(mailbox->len, sizeof(mailbox->piece)));
	flush();
	transfer(false, mailbox, header);
	transfer(false, mailbox->piece, mailbox->len);

	level = mailbox->level;
	if (level <= instrumented)
		return;
	/* QEMU then drops all code that it has translated, and all of our callbacks. */
	instrumented = level;
	qemu_plugin_reset(plugin_id, watch_translations, NULL);
}

/* Returns the instruction's length. */
static size_t copy_code(const struct qemu_insn *insn, u8 *copy)
{
	size_t len = MIN(qemu_plugin_insn_size(insn), INSN_LEN_MAX);
	const void *code = qemu_plugin_insn_data(insn, copy, len);

	if (api_version < API_COPIES_CODE)
		memcpy(copy, code, len);
	return len;
}

static bool is_marker(const struct qemu_insn *insn)
{
	u8 code[INSN_LEN_MAX];
	size_t len = copy_code(insn, code);

	if (len == strlen(MARKER_ARM64))
		return !memcmp(code, MARKER_ARM64, len);
	return len == strlen(MARKER_X86_64) && !memcmp(code, MARKER_X86_64, len);
}

/* The same code at the same address gets the same id, however often QEMU translates it. */
static u64 describe_block(const struct qemu_tb *tb)
{
	static struct {
		u64 id, address;
		u8 code[BLOCK_INSNS_MAX * (1 + INSN_LEN_MAX)];
	} block;
	u8 *end = block.code;
	u64 hash;

	block.address = qemu_plugin_tb_vaddr(tb);
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		*end = copy_code(qemu_plugin_tb_get_insn(tb, i), end + 1);
		end += 1 + *end;
	}
	hash = hash__add(HASH_START, &block.address, end - (u8 *)&block.address);
	block.id = (hash << RAN_ID_SHIFT >> RAN_ID_SHIFT) | 1;
	put_data(DATA_CODE, &block, end - (u8 *)&block);
	return block.id;
}

static void count(struct qemu_insn *insn)
{
	if (numbers_are_wrong)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_insn, NO_REGISTERS, NULL);
	else if (scoreboard)
		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
			insn, INLINE_ADD, (struct qemu_counter){ scoreboard, 0 }, 1);
	else
		qemu_plugin_register_vcpu_insn_exec_inline(insn, INLINE_ADD, executed, 1);
}

static void call_on_entry(struct qemu_tb *tb, qemu_callback_t callback, void *data)
{
	int registers = numbers_are_wrong ? READS_REGISTERS : NO_REGISTERS;

	qemu_plugin_register_vcpu_tb_exec_cb(tb, callback, registers, data);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a callback's data is a pointer, and ours are numbers. */
static void instrument(struct qemu_tb *tb)
{
	if (scoreboard)
		executed = qemu_plugin_scoreboard_find(scoreboard, 0);
	call_on_entry(tb, on_block, (void *)describe_block(tb));
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(tb, i);

		count(insn);
		qemu_plugin_register_vcpu_mem_cb(insn, on_access, NO_REGISTERS, LOADS_AND_STORES,
						 (void *)i);
	}
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void on_translation(struct qemu_tb *tb)
{
	const struct qemu_insn *first = qemu_plugin_tb_get_insn(tb, 0);
	u64 address = qemu_plugin_tb_vaddr(tb);
	bool in_kernel = (s64)address < 0;

	if (!in_kernel && address % MAILBOX_PAGE == 0 && is_marker(first))
		call_on_entry(tb, on_call, qemu_plugin_insn_haddr(first));
	else if (instrumented >= (in_kernel ? TRACE_KERNEL : TRACE_ALL))
		instrument(tb);
}

static void on_translation_with_id(u64 id __maybe_unused, struct qemu_tb *tb)
{
	on_translation(tb);
}

static void watch_translations(void)
{
	if (api_version >= API_WITH_USER_DATA)
		qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translation, NULL);
	else
		qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translation_with_id, NULL);
}

/* Its one argument is "fd=N". */
int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
	if (argc != 1)
		return -1;
	host_fd = (int)strtol(argv[0] + strlen("fd="), NULL, 10);
	plugin_id = plugin;
	api_version = info->version;
	numbers_are_wrong = api_version >= API_WITH_SCOREBOARDS && info->nr_cpus > 1;
	if (api_version >= API_WITH_SCOREBOARDS && !numbers_are_wrong)
		scoreboard = qemu_plugin_scoreboard_new(sizeof(*executed));
	watch_translations();
	put_data(DATA_HELLO, NULL, 0);
	flush();
	return 0;
}
