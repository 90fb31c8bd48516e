// SPDX-License-Identifier: GPL-2.0-only
#include "format/line.h"

#include <langinfo.h>
#include <limits.h>
#include <math.h>
#include <wchar.h>

void line__init(struct line *line, int limit)
{
	line->text[0] = '\0';
	line->len = line->width = 0;
	line->limit = limit;
}

static bool put(struct line *line, const char *bytes, size_t len, int width)
{
	if (width > line->limit - line->width || len >= LINE_MAX_BYTES - line->len)
		return false;
	*(char *)mempcpy(line->text + line->len, bytes, len) = '\0';
	line->len += len;
	line->width += width;
	return true;
}

static int room(const struct line *line)
{
	return MIN(line->limit - line->width, (int)(LINE_MAX_BYTES - 1 - line->len));
}

static void pad(struct line *line, int width)
{
	width = MAX(MIN(width, room(line)), 0);
	memset(line->text + line->len, ' ', width);
	line->len += width;
	line->width += width;
	line->text[line->len] = '\0';
}

static size_t ascii_span(const char *text)
{
	size_t len = 0;

	while (text[len] >= ' ' && text[len] <= '~')
		len++;
	return len;
}

static void add_foreign(struct line *line, const char *text)
{
	__free char *printable = text__printable(text);
	bool fits = true;

	for (const char *at = printable; *at && fits;) {
		wchar_t wide;
		ssize_t len = (ssize_t)mbrtowc(&wide, at, MB_LEN_MAX, &(mbstate_t){});
		int width = len > 0 ? wcwidth(wide) : -1;

		fits = width < 0 ? put(line, "?", 1, 1) : put(line, at, len, width);
		at += MAX(len, 1);
	}
}

void line__add(struct line *line, const char *text)
{
	size_t len = ascii_span(text);

	if (text[len]) {
		add_foreign(line, text);
		return;
	}
	len = MIN(len, (size_t)room(line));
	put(line, text, len, (int)len);
}

void line__printf(struct line *line, const char *fmt, ...)
{
	char text[LINE_MAX_BYTES];

	text__format_args(text, fmt);
	line__add(line, text);
}

int line__measure(const char *text)
{
	size_t len = ascii_span(text);
	struct line line;

	if (!text[len])
		return (int)len;
	line__init(&line, INT_MAX);
	add_foreign(&line, text);
	return line.width;
}

void line__cell(struct line *line, const char *text, int width)
{
	int spare = abs(width) - line__measure(text);
	int end = line->width + abs(width), limit = line->limit;

	if (width < 0)
		pad(line, spare);
	if (spare < 0 && width) {
		line->limit = MIN(limit, end - 1);
		line__add(line, text);
		line->limit = limit;
		line__add(line, "~");
	} else if (width) {
		line__add(line, text);
	}
	pad(line, end - line->width);
}

void line__name_cell(struct line *line, const char *text, int width)
{
	size_t len = strlen(text);
	int head = width / 6;

	/* Other text is rare, and can only be cut at its end. */
	if ((int)len <= width || text[ascii_span(text)] || width < 2) {
		line__cell(line, text, width);
		return;
	}
	line__printf(line, "%.*s~%s", head, text, text + len - (width - head - 1));
}

static bool has_blocks(void)
{
	return streq(nl_langinfo(CODESET), "UTF-8");
}

static void put_glyph(struct line *line, const char *glyph)
{
	put(line, glyph, strlen(glyph), 1);
}

void line__trend(struct line *line, const float *values, int nr)
{
	static const char *const glyphs[2][9] = {
		{ " ", "_", ".", ",", "-", "=", "+", "*", "#" },
		{ " ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587",
		  "\u2588" },
	};
	bool blocks = has_blocks();
	float most = 0;

	for (int i = 0; i < nr; i++)
		most = MAX(most, values[i]);
	for (int i = 0; i < nr; i++)
		put_glyph(line,
			  glyphs[blocks][values[i] > 0 ? (int)ceilf(values[i] / most * 8) : 0]);
}

void line__bar(struct line *line, double fraction, int width)
{
	const char *block = has_blocks() ? "\u2588" : "#";
	int len = (int)ceil(fraction * width);

	for (int i = 0; i < width; i++)
		put_glyph(line, i < len ? block : " ");
}

void line__trim(struct line *line)
{
	for (; line->len && line->text[line->len - 1] == ' '; line->width--)
		line->text[--line->len] = '\0';
}

void line__print(struct line *line, FILE *out)
{
	line__trim(line);
	fwrite_unlocked(line->text, 1, line->len, out);
	putc_unlocked('\n', out);
	line__init(line, line->limit);
}

static const char *shorten(char buf[NUMBER_MAX], double value, const char *const *unit)
{
	int decimals = 2; /* three digits in all */

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	if (!value || value >= 99.95)
		decimals = 0;
	else if (value >= 9.995)
		decimals = 1;
	snprintf(buf, NUMBER_MAX, "%.*f%s", decimals, value, *unit);
	return buf;
}

const char *short_count(char buf[NUMBER_MAX], double count)
{
	return shorten(buf, count, (const char *const[]){ "", "k", "M", "G", NULL });
}

const char *short_bytes(char buf[NUMBER_MAX], u64 bytes)
{
	double value = (double)bytes / 1024;
	const char *unit = "KMGT";

	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1024;
	snprintf(buf, NUMBER_MAX, "%.*f%c", value < 9.95, value, *unit);
	return buf;
}

const char *short_time(char buf[NUMBER_MAX], double ns)
{
	return shorten(buf, ns, (const char *const[]){ "ns", "us", "ms", "s", NULL });
}
