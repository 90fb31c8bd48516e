// SPDX-License-Identifier: GPL-2.0-only
#include "top/page.h"

#include <limits.h>

#include "base/text.h"

void page__printf(struct page *page, int style, const char *fmt, ...)
{
	char text[LINE_MAX_BYTES];
	struct line line;

	text__format_args(text, fmt);
	line__init(&line, INT_MAX);
	line__add(&line, text);
	line__trim(&line);
	if (page->row < page->end)
		screen__put(page->row++, style, &line);
}

void page__wrap(struct page *page, int style, const char *text)
{
	size_t width = MAX(screen__columns(), 1);

	while (*text) {
		size_t len = strnlen(text, width);
		const char *blank = text[len] ? memrchr(text, ' ', len + 1) : NULL;

		if (blank && blank > text)
			len = blank - text;
		page__printf(page, style, "%.*s", (int)len, text);
		text += len + (text[len] == ' ');
	}
}

void page__messages(struct page *page, const struct messages *messages, bool newest_first)
{
	size_t nr = messages->all.nr;

	for (size_t i = 0; i < nr; i++) {
		const struct message *message = &messages->all.items[newest_first ? nr - 1 - i : i];

		page__wrap(page, STYLE_ALERT, message->text);
		page__wrap(page, STYLE_PLAIN, message->hint ?: "");
	}
}

static void message__exit(struct message *message)
{
	free(message->text);
	free(message->hint);
}

static void keep(enum log_level level, const char *text, const char *hint, void *ctx)
{
	__free char *full = xasprintf("%s: %s", log__prefix(level), text);
	struct messages *messages = ctx;

	if (vec__any(&messages->all, message, streq(message->text, full)))
		return;
	if (messages->all.nr == MESSAGES_MAX) {
		message__exit(messages->all.items);
		memmove(messages->all.items, messages->all.items + 1,
			--messages->all.nr * sizeof(struct message));
	}
	*vec__push(&messages->all) = (struct message){
		level,
		take_ptr(full),
		hint ? xasprintf("hint: %s", hint) : NULL,
	};
	messages->unread = true;
}

void messages__receive(struct messages *messages)
{
	log__redirect(messages ? keep : NULL, messages);
}

void messages__print(const struct messages *messages, bool all, FILE *out)
{
	vec__for_each(&messages->all, message) {
		if (!all && message->level > LOG_WARNING)
			continue;
		fprintf(out, "%s\n", message->text);
		if (message->hint)
			fprintf(out, "%s\n", message->hint);
	}
}

void messages__exit(struct messages *messages)
{
	vec__exit_all(&messages->all, message__exit);
}
