// SPDX-License-Identifier: GPL-2.0-only
#include "vm/tap.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include "base/log.h"
#include "base/replace.h"

#define INPUT_SIZE  (256UL * 1024)
#define SOCKET_SIZE (1024 * 1024)
#define REQUEST_MAX (256 * MIB)

/* An instruction that saves all registers makes the most. Any beyond these are dropped. */
#define ACCESSES_MAX 4096

#define MAILBOX_HEADER offsetof(struct mailbox, piece)

/* clang-format off */
asm(".section .rodata\n"
    "plugin_start: .incbin \"" PLUGIN_FILE "\"\n"
    "plugin_end:\n"
    ".previous");
/* clang-format on */
extern const char plugin_start[] __attribute__((visibility("hidden")));
extern const char plugin_end[] __attribute__((visibility("hidden")));

int tap__open_plugin(int api_version)
{
	static const int placeholder = PLUGIN_VERSION_PLACEHOLDER;
	size_t len = ptr_to_u64(plugin_end) - ptr_to_u64(plugin_start);
	__free char *copy = xmemdup(plugin_start, len);
	__close int fd = memfd_create("plugin", MFD_CLOEXEC);

	memcpy(memmem(copy, len, &placeholder, sizeof(placeholder)), &api_version,
	       sizeof(api_version));
	if (fd < 0 || file__write_all(fd, copy, len))
		return pr_errno("cannot make a file of the plugin for QEMU");
	return take_fd(fd);
}

int tap__connect(struct tap *tap)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return pr_errno("cannot connect to QEMU");
	setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_SIZE }, sizeof(int));
	if (tap->input) {
		close(tap->fd);
	} else {
		tap->input = xcalloc(INPUT_SIZE, 1);
		tap->accesses = xcalloc(ACCESSES_MAX, sizeof(*tap->accesses));
	}
	tap->fd = ends[0];
	return ends[1];
}

void tap__exit(struct tap *tap)
{
	if (tap->input)
		close(tap->fd);
	vec__free_all(&tap->blocks, free);
	blob__exit(&tap->request);
	hashmap__exit(&tap->blocks_by_id);
	free(take_ptr(tap->accesses));
	free(take_ptr(tap->input));
	blob__exit(&tap->reply);
}

static int garbled(void)
{
	return pr_err(-EPROTO, "what QEMU's plugin has sent is garbled" HINT
			       "it is known to work with " QEMU_VERSIONS);
}

/* @insns has the length of each instruction, and then its bytes. */
static struct block *new_block(u64 address, const u8 *insns, size_t len)
{
	struct block *block;
	size_t nr = 0, at = 0;

	for (; at < len; nr++)
		at += 1 + insns[at];
	if (!nr || nr > BLOCK_INSNS_MAX || at != len)
		return NULL;

	block = xcalloc(1, sizeof(*block) + (nr + 1) * sizeof(*block->offsets) + len);
	block->address = address;
	block->nr_insns = nr;
	block->code = (u8 *)&block->offsets[nr + 1];
	for (size_t i = 0; i < nr; i++, insns += 1 + *insns) {
		memcpy(block->code + block->offsets[i], insns + 1, *insns);
		block->offsets[i + 1] = block->offsets[i] + *insns;
	}
	return block;
}

static int take_code(struct tap *tap, const u64 *data, size_t len)
{
	size_t header = 2 * sizeof(*data);
	struct block *block;

	if (len < header)
		return garbled();
	if (hashmap__has(&tap->blocks_by_id, data[0]))
		return 0;
	block = new_block(data[1], (const u8 *)data + header, len - header);
	if (!block)
		return garbled();
	block->index = hashmap__add(&tap->blocks_by_id, data[0], tap->blocks.nr);
	*vec__push(&tap->blocks) = block;
	return 0;
}

static int answer_request(struct tap *tap)
{
	json_auto_t *request = json_loadb(tap->request.data, tap->request.len, 0, NULL);
	json_auto_t *answer = NULL;

	tap->request.len = 0;
	if (!request)
		return garbled();
	answer = tap->answer(tap, request);
	if (!answer)
		return -EPROTO;
	if (json_is_string(answer)) {
		tap->reply = blob__copy(json_string_value(answer), json_string_length(answer));
	} else {
		tap->reply.data = json_dumps(answer, JSON_COMPACT | JSON_ENCODE_ANY);
		tap->reply.len = strlen(tap->reply.data);
	}
	tap->replied = 0;
	return 0;
}

/* The guest waits for this. While its request is incomplete, it gets an empty piece. */
static void send_piece(struct tap *tap)
{
	struct mailbox mailbox = { .answered = true, .level = tap->level };

	if (tap->reply.data) {
		mailbox.len = MIN(tap->reply.len - tap->replied, sizeof(mailbox.piece));
		memcpy(mailbox.piece, tap->reply.data + tap->replied, mailbox.len);
		tap->replied += mailbox.len;
		mailbox.more = tap->replied < tap->reply.len;
	}
	if (!mailbox.more)
		blob__exit(&tap->reply);
	/* If QEMU has gone, the next read says so. */
	send(tap->fd, &mailbox, MAILBOX_HEADER + mailbox.len, MSG_NOSIGNAL);
}

static int take_mailbox(struct tap *tap, const struct mailbox *mailbox, size_t len)
{
	int err = 0;

	if (len < MAILBOX_HEADER || tap->request.len > REQUEST_MAX)
		return garbled();
	blob__append(&tap->request, mailbox->piece, len - MAILBOX_HEADER);
	if (!tap->reply.data && !mailbox->more)
		err = answer_request(tap);
	if (!err)
		send_piece(tap);
	return err;
}

static int take_data(struct tap *tap, const u64 *header)
{
	size_t len = *header >> DATA_LEN_SHIFT;

	switch (*header >> DATA_KIND_SHIFT & WORD_KIND_MASK) {
	case DATA_HELLO:
		tap->accepted = true;
		return 0;
	case DATA_CODE:
		return take_code(tap, header + 1, len);
	case DATA_MAILBOX:
		return take_mailbox(tap, (const struct mailbox *)(header + 1), len);
	default:
		return garbled();
	}
}

static inline u64 bits(u64 word, int from, int to)
{
	return word >> from & ((1ULL << (to - from)) - 1);
}

static inline void take_access(struct tap *tap, u64 word)
{
	if (tap->nr_accesses == ACCESSES_MAX)
		return;
	tap->accesses[tap->nr_accesses++] = (struct access){
		.address = (s64)word >> ACCESS_ADDRESS_SHIFT,
		.insn = bits(word, ACCESS_INSN_SHIFT, ACCESS_ADDRESS_SHIFT),
		.size = 1 << bits(word, ACCESS_SIZE_SHIFT, ACCESS_INSN_SHIFT),
		.is_store = bits(word, ACCESS_STORE_SHIFT, ACCESS_SIZE_SHIFT),
	};
}

static inline int take_step(struct tap *tap, u64 word)
{
	u32 index = hashmap__find(&tap->blocks_by_id, word >> RAN_ID_SHIFT);
	struct step step = {
		.nr_insns = bits(word, RAN_COUNT_SHIFT, RAN_ID_SHIFT),
		.cpu = tap->cpu,
		.accesses = tap->accesses,
		.nr_accesses = tap->nr_accesses,
	};

	if (index == HASHMAP_NONE)
		return garbled();
	step.block = tap->blocks.items[index];
	if (step.nr_insns > step.block->nr_insns)
		return garbled();
	tap->nr_accesses = 0;
	if (step.nr_insns)
		tap->step(tap, &step);
	return 0;
}

/* Takes in the records that are whole. Returns how many words those have, or an error. */
static long take_words(struct tap *tap, const u64 *words, size_t nr)
{
	size_t at = 0;
	int err = 0;

	for (; at < nr && !err; at++) {
		u64 word = words[at];
		size_t payload;

		switch (word & WORD_KIND_MASK) {
		case WORD_RAN:
			err = take_step(tap, word);
			break;
		case WORD_ACCESS:
			take_access(tap, word);
			break;
		case WORD_CPU:
			tap->cpu = word >> CPU_SHIFT;
			break;
		default:
			payload = howmany(word >> DATA_LEN_SHIFT, sizeof(word));
			if (payload >= INPUT_SIZE / sizeof(word))
				return garbled();
			if (at + payload >= nr)
				return (long)at;
			err = take_data(tap, &words[at]);
			at += payload;
		}
	}
	return err ?: (long)at;
}

int tap__read(struct tap *tap)
{
	ssize_t got = read(tap->fd, (char *)tap->input + tap->input_len,
			   INPUT_SIZE - tap->input_len);
	long used;

	if (got <= 0)
		return 0;
	tap->input_len += got;
	used = take_words(tap, tap->input, tap->input_len / sizeof(u64));
	if (used < 0)
		return (int)used;
	tap->input_len -= used * sizeof(u64);
	memmove(tap->input, tap->input + used, tap->input_len);
	return 1;
}
