// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"

#include <ctype.h>

#define DIGITS "0123456789"

const char *text__after(const char *str, const char *prefix)
{
	size_t len = strlen(prefix);

	return strncmp(str, prefix, len) ? NULL : str + len;
}

char *text__trim(char *str)
{
	size_t len;

	while (isspace((u8)*str))
		str++;
	for (len = strlen(str); len && isspace((u8)str[len - 1]); len--)
		str[len - 1] = '\0';
	return str;
}

/* The length of the UTF-8 sequence at @s, or 0 if it is not a valid one. */
static size_t decode_utf8(const u8 *s, u32 *code)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t len;

	*code = *s;
	if (*s < 0x80)
		return 1;
	if (*s < 0xc0 || *s >= 0xf8)
		return 0;
	len = 2 + (*s >= 0xe0) + (*s >= 0xf0);
	*code &= 0xffU >> (len + 1);
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < least[len] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return len;
}

/* C0, DEL and C1, and the characters that break lines or reverse the writing direction. */
static bool is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* GitHub Actions obeys a line that starts with "::", also after white space of any script. */
static const char *find_command(const char *str)
{
	while (*str == ' ' || (u8)*str >= 0x80)
		str++;
	return text__after(str, "::") ? str : NULL;
}

static char *escape(const char *str, bool controls)
{
	char *copy = xreallocarray(NULL, strlen(str) + 1, strlen("\\xNN"));
	const char *command = find_command(str);
	char *out = copy;

	while (*str) {
		u32 code;
		size_t len = decode_utf8((const u8 *)str, &code);

		if (!len || (controls && (is_control(code) || str == command))) {
			out += sprintf(out, "\\x%02x", (u8)*str++);
		} else {
			while (len--)
				*out++ = *str++;
		}
	}
	*out = '\0';
	return copy;
}

char *text__printable(const char *str)
{
	return escape(str, true);
}

char *text__utf8(const char *str)
{
	return escape(str, false);
}

void text__append(char **str, const char *sep, const char *fmt, ...)
{
	__free char *head = *str;
	__free char *tail = NULL;
	va_list args;

	va_start(args, fmt);
	tail = xvasprintf(fmt, args);
	va_end(args);
	*str = head ? xasprintf("%s%s%s", head, sep, tail) : xstrdup(tail);
}

int text__to_u64(const char *str, int base, u64 *value)
{
	if (!base) {
		base = strncasecmp(str, "0x", 2) ? 10 : 16;
		str += base == 16 ? 2 : 0;
	}
	if (!*str || str[strspn(str, base == 16 ? DIGITS "abcdefABCDEF" : DIGITS)])
		return -EINVAL;
	errno = 0;
	*value = strtoull(str, NULL, base);
	return -errno;
}

int text__to_double(const char *str, double *value)
{
	char *end;

	if (!*str || str[strspn(str, DIGITS ".")])
		return -EINVAL;
	errno = 0;
	*value = strtod(str, &end);
	return *end ? -EINVAL : -errno;
}

/* Most values are whole, and printf() is slow with a double. Fills @buf from its end. */
static const char *format_plainly(char *buf, size_t size, double value, int decimals)
{
	char *at = buf + size - 1;
	u64 whole = value >= 0 && value < 1e18 ? (u64)value : 1;

	if ((double)whole != value || decimals > 9) {
		snprintf(buf, size, "%.*f", decimals, value);
		return buf;
	}
	*at = '\0';
	if (decimals) {
		at = memset(at - decimals, '0', decimals);
		*--at = '.';
	}
	do
		*--at = DIGITS[whole % 10];
	while (whole /= 10);
	return at;
}

const char *text__number(char buf[NUMBER_MAX], double value, int decimals, bool grouped)
{
	char plain[NUMBER_MAX * 3 / 4] = "";
	const char *in = format_plainly(plain, sizeof(plain), value, decimals);
	char *out = buf;

	if (*in == '-')
		*out++ = *in++;
	for (size_t left = strspn(in, DIGITS); left--;) {
		*out++ = *in++;
		if (grouped && left && left % 3 == 0)
			*out++ = ',';
	}
	memcpy(out, in, strlen(in) + 1);
	return buf;
}

/* Edits from @a to @b, ignoring case. Swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t rows[3][NEAREST_MAX];

	for (size_t i = 0; i <= a_len; i++) {
		const size_t *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];
		size_t *row = rows[i % 3];

		for (size_t j = 0; j <= b_len; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = up[j - 1] + (tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]));
			row[j] = MIN(row[j], MIN(up[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], up2[j - 2] + 1);
		}
	}
	return rows[a_len % 3][b_len];
}

bool nearest__offer(struct nearest *nearest, const char *candidate)
{
	size_t len = strlen(nearest->word), candidate_len = strlen(candidate);
	size_t limit = len / 3 + 1, distance;

	if (len >= NEAREST_MAX || candidate_len >= NEAREST_MAX)
		return false;
	distance = edit_distance(nearest->word, len, candidate, candidate_len);
	/* A word that was cut short is as near as the worst misspelling. */
	if (len >= 3 && !strncasecmp(nearest->word, candidate, len))
		distance = MIN(distance, limit);
	if (distance > limit || (nearest->best[0] && distance >= nearest->distance))
		return false;
	nearest->distance = distance;
	memcpy(nearest->best, candidate, candidate_len + 1);
	return true;
}
