// SPDX-License-Identifier: GPL-2.0-only
/* The options that are keys of a suite too become the nodes that a file would have for them. */
#include "base/text.h"
#include "suite/suite_file.h"

static struct node *add_scalar(struct document *document, const char *text, struct log_location at)
{
	return document__add(document, NODE_SCALAR, text, at);
}

/* A map file's name can start with anything, but does not end like a list. */
static int add_pair(struct document *document, struct node *mapping, const char *key,
		    const char *pair)
{
	const char *equals = strchrnul(pair, '='), *text = equals + !!*equals;
	__free char *name = xstrndup(pair, equals - pair);
	struct node *value;

	if (!*name || !*text)
		return pr_err(-EINVAL, "--%s takes %s, not '%.64s'", key,
			      streq(key, "map") ? "NAME=FILE" : "NAME=VALUE", pair);
	if (node__get(mapping, name))
		return pr_err(-EINVAL, "--%s has %.64s twice", key, name);
	if (streq(key, "map") && text[strlen(text) - 1] != ']')
		value = add_scalar(document, text, mapping->at);
	else
		value = document__parse_value(document, text, mapping->at);
	if (!value)
		return -EINVAL;
	node__append(mapping, add_scalar(document, name, mapping->at), value);
	return 0;
}

static int by_key(const void *a, const void *b)
{
	return strcmp(((const struct node_item *)a)->key->text,
		      ((const struct node_item *)b)->key->text);
}

static struct node *parse_pairs(struct document *document, const char *key, const char *text,
				struct log_location at, const char *separator)
{
	struct node *mapping = document__add(document, NODE_MAPPING, NULL, at);

	for_each_word(pair, text, separator) {
		if (add_pair(document, mapping, key, text__trim(pair)))
			return NULL;
	}
	vec__sort(&mapping->items, by_key);
	return mapping;
}

static struct node *parse_option(struct document *document, const char *key, const char *text,
				 struct log_location at)
{
	bool has_keys = streq(key, "packet") || streq(key, "ctx") ||
			(streq(key, "setup") && strpbrk(text, "={"));

	if (has_keys && *text == '{')
		return document__parse_value(document, text, at);
	if (has_keys)
		return parse_pairs(document, key, text, at, ",");
	if (streq(key, "set") || streq(key, "map") || streq(key, "map-size"))
		return parse_pairs(document, key, text, at, "");
	return add_scalar(document, text, at);
}

int suite_file__add_option(struct document *document, struct node *options, const char *key,
			   const char *text)
{
	__free char *option = xasprintf("--%s", key);
	struct log_location at = { .source = add_scalar(document, option, options->at)->text };
	struct node *value = parse_option(document, key, text, at), *list = node__get(options, key);
	bool single = streq(key, "cold") || streq(key, "expect") || streq(key, "clock");

	if (!value)
		return -EINVAL;
	if (!list) {
		list = single ? value : document__add(document, NODE_LIST, NULL, at);
		node__append(options, add_scalar(document, key, at), list);
	}
	if (!single)
		node__append(list, NULL, value);
	return 0;
}
