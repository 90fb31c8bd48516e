// SPDX-License-Identifier: GPL-2.0-only
#include "value/value.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <strings.h>

#include "base/log.h"
#include "base/text.h"

#define BLANKS " \t"

/* It counts what does not fit too, so that an error can give the size. */
struct writer {
	u8 *bytes;
	size_t size, len;
	char field[65]; /* the start of the one that is wrong */
};

static const struct {
	const char *prefix;
	size_t size;
} integers[] = { { "u8:", 1 },	 { "u16:", 2 },	 { "u32:", 4 }, { "u64:", 8 },
		 { "be16:", 2 }, { "be32:", 4 }, { "be64:", 8 } };

const char *value__skip_type(const char *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(integers); i++) {
		if (text__after(field, integers[i].prefix))
			return field + strlen(integers[i].prefix);
	}
	return field;
}

static void put(struct writer *writer, const void *data, size_t len)
{
	if (writer->len + len <= writer->size)
		memcpy(writer->bytes + writer->len, data, len);
	writer->len += len;
}

/* Signed or unsigned, since nothing here knows which the program takes it for. */
int value__to_integer(const char *text, u32 bits, u64 *value)
{
	u64 most = bits < 64 ? (1ULL << bits) - 1 : ~0ULL;
	bool negative = *text == '-';
	int err = 0;

	if (streq(text, "true") || streq(text, "false"))
		*value = *text == 't';
	else
		err = text__to_u64(text + negative, 0, value);
	if (err || *value > (negative ? most / 2 + 1 : most))
		return err ?: -ERANGE;
	*value = negative ? -*value : *value;
	return 0;
}

bool value__to_bool(const char *text, bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		*value = i % 2;
		if (!strcasecmp(text, words[i]))
			return true;
	}
	return false;
}

static int put_integer(struct writer *writer, const char *text, size_t size, bool big_endian)
{
	u64 value;
	int err = value__to_integer(text, 8 * size, &value);

	for (size_t i = 0; !err && i < size; i++)
		put(writer, &(u8){ value >> 8 * (big_endian ? size - 1 - i : i) }, 1);
	return err;
}

/* Pairs of digits, which colons may separate. */
static int put_hex(struct writer *writer, const char *text)
{
	do {
		u64 byte;

		if (strspn(text, HEX_DIGITS) < 2 ||
		    text__to_u64((char[]){ text[0], text[1], '\0' }, 16, &byte))
			return -EINVAL;
		put(writer, &(u8){ byte }, 1);
		text += text[2] == ':' ? 3 : 2;
	} while (*text);
	return 0;
}

/* A prefix is its length and then its address, as in the key of an LPM trie. */
static int put_address(struct writer *writer, char *text)
{
	const char *address = strsep(&text, "/");
	bool is_v6 = strchr(address, ':');
	size_t size = is_v6 ? sizeof(struct in6_addr) : sizeof(struct in_addr);
	struct in6_addr bytes;
	u64 bits;

	if (inet_pton(is_v6 ? AF_INET6 : AF_INET, address, &bytes) != 1)
		return -EINVAL;
	if (text) {
		if (text__to_u64(text, 10, &bits) || bits > 8 * size)
			return -ERANGE;
		put(writer, &(u32){ bits }, sizeof(u32));
	}
	put(writer, &bytes, size);
	return 0;
}

static bool is_mac(const char *text)
{
	for (int i = 0; i < ETH_ALEN; i++, text += 3) {
		if (strspn(text, HEX_DIGITS) != 2 || text[2] != (i + 1 < ETH_ALEN ? ':' : '\0'))
			return false;
	}
	return true;
}

static int put_field(struct writer *writer, const char *field, bool alone)
{
	__free char *copy = xstrdup(field);
	struct writer trial = {};
	const char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(integers); i++) {
		rest = text__after(field, integers[i].prefix);
		if (rest)
			return put_integer(writer, rest, integers[i].size, *field == 'b');
	}
	rest = is_mac(field) ? field : text__after(field, "hex:");
	if (rest)
		return put_hex(writer, rest);
	if (strpbrk(field, ".:"))
		return put_address(writer, copy);
	if (alone && writer->size && writer->size <= sizeof(u64))
		return put_integer(writer, field, writer->size, false);
	return put_integer(&trial, field, sizeof(u64), false) ?: -ENODATA;
}

static int put_fields(struct writer *writer, const char *text)
{
	__free char *copy = xstrdup(text);
	char *fields = text__trim(copy), *state;
	bool alone = !strpbrk(fields, BLANKS);

	/* Zero is zero at any size. */
	if (streq(fields, "0")) {
		memset(writer->bytes, 0, writer->size);
		return 0;
	}
	for (char *field = strtok_r(fields, BLANKS, &state); field;
	     field = strtok_r(NULL, BLANKS, &state)) {
		int err = put_field(writer, field, alone);

		if (err) {
			snprintf(writer->field, sizeof(writer->field), "%s", field);
			return err;
		}
	}
	return writer->len == writer->size ? 0 : -EMSGSIZE;
}

bool value__try(const char *text, u8 *bytes, size_t size)
{
	return !put_fields(&(struct writer){ .bytes = bytes, .size = size }, text);
}

int value__parse(const char *text, u8 *bytes, size_t size, const char *what, const char *hint)
{
	struct writer writer = { .bytes = bytes, .size = size };

	switch (put_fields(&writer, text)) {
	case 0:
		return 0;
	case -ERANGE:
		return pr_err(-EINVAL, "%s: '%s' is out of range for its size", what, writer.field);
	case -ENODATA:
		return pr_err(-EINVAL,
			      "%s: the size of '%s' among %zu bytes is not known" HINT "%s", what,
			      writer.field, size,
			      hint ?: "give each number its type, as in u32:1 or be16:80");
	case -EMSGSIZE:
		return pr_err(-EINVAL, "%s has %zu bytes and needs %zu" HINT "%s", what, writer.len,
			      size, hint ?: "give every member, and padding too, as in u16:0");
	default:
		return pr_err(
			-EINVAL, "%s: '%s' is not a value" HINT "%s", what, writer.field,
			hint ?: "write 7, 0x7, true, u32:7, be16:80, an IP address or prefix, a MAC address, or hex:0a0b");
	}
}
