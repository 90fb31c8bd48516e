// SPDX-License-Identifier: GPL-2.0-only
#include "vm/mailbox.h"

#include <sys/mman.h>

#include "vm/plugin/protocol.h"

/* The marker, and a return. */
#ifdef __aarch64__
static const char marker_code[] = MARKER_ARM64 "\xc0\x03\x5f\xd6";
#else
static const char marker_code[] = MARKER_X86_64 "\xc3";
#endif

/*
 * The plugin cannot read the guest's memory, but QEMU tells it where an instruction lies in its
 * own. So the mailbox is in the page of the marker.
 */
static char *marker_page(void)
{
	static char *page;

	if (page)
		return page;
	page = mmap(NULL, MAILBOX_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return page = NULL;
	memcpy(page, marker_code, sizeof(marker_code));
	__builtin___clear_cache(page, page + sizeof(marker_code));
	return page;
}

/* Sends one piece. Returns the host's, or NULL if nobody has answered. */
static const struct mailbox *exchange(const char *piece, size_t len, bool more)
{
	char *page = marker_page();
	struct mailbox *mailbox;

	if (!page)
		return NULL;
	mailbox = (struct mailbox *)(page + MAILBOX_OFFSET);
	mailbox->len = len;
	mailbox->more = more;
	mailbox->answered = false;
	memcpy(mailbox->piece, piece, len);
	((void (*)(void))page)();
	return mailbox->answered ? mailbox : NULL;
}

/* Returns the first piece of the answer. */
static const struct mailbox *send_request(const char *text)
{
	const struct mailbox *mailbox;
	size_t left = strlen(text);

	do {
		size_t len = MIN(left, sizeof(mailbox->piece));

		left -= len;
		mailbox = exchange(text, len, left > 0);
		text += len;
	} while (mailbox && left);
	return mailbox;
}

struct blob mailbox__ask_bytes(json_t *request)
{
	__free char *text = json_dumps(request, JSON_COMPACT);
	const struct mailbox *mailbox = send_request(text);
	struct blob answer = {};

	json_decref(request);
	while (mailbox) {
		blob__append(&answer, mailbox->piece, mailbox->len);
		mailbox = mailbox->more ? exchange("", 0, false) : NULL;
	}
	return answer;
}

json_t *mailbox__ask(json_t *request)
{
	__cleanup(blob__exit) struct blob answer = mailbox__ask_bytes(request);

	return answer.len ? json_loadb(answer.data, answer.len, JSON_DECODE_ANY, NULL) : NULL;
}
