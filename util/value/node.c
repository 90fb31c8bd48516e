// SPDX-License-Identifier: GPL-2.0-only
#include "value/node.h"

#include <yaml.h>

#include "base/text.h"
#include "value/value.h"

#define MERGE_KEY "<<"

struct anchor {
	char *name;
	struct node *node;
};

struct reader {
	struct document *document;
	yaml_parser_t parser;
	struct log_location at;
	bool whole_file; /* ->at follows the parser's line */
	VEC(struct anchor) anchors;
	size_t count;
};

struct node *document__add(struct document *document, enum node_type type, const char *text,
			   struct log_location at)
{
	struct node *node = *vec__push(&document->nodes) = xcalloc(1, sizeof(*node));

	*node = (struct node){ type, at, text ? xstrdup(text) : NULL, .count = 1 };
	return node;
}

void document__exit(struct document *document)
{
	vec__for_each(&document->nodes, node) {
		free((*node)->text);
		vec__free(&(*node)->items);
		free(*node);
	}
	vec__free(&document->nodes);
}

static void move_to(struct reader *reader, size_t line)
{
	if (reader->whole_file)
		reader->at.line = line + 1;
	log__locate(reader->at);
}

static int next_event(struct reader *reader, yaml_event_t *event)
{
	const yaml_parser_t *parser = &reader->parser;

	if (yaml_parser_parse(&reader->parser, event)) {
		move_to(reader, event->start_mark.line);
		return 0;
	}
	move_to(reader,
		parser->error == YAML_READER_ERROR ? parser->mark.line : parser->problem_mark.line);
	return pr_err(
		-EINVAL,
		"this is not valid YAML: %s%s%s" HINT
		"indent with spaces, close each bracket, and quote a value that starts or ends with a colon",
		parser->problem ?: "out of memory", parser->context ? " " : "",
		parser->context ?: "");
}

static int count_nodes(struct reader *reader, size_t more, int depth)
{
	reader->count += more;
	if (depth > NODE_MAX_DEPTH)
		return pr_err(-E2BIG, "this is nested too deeply: the limit is %d levels",
			      NODE_MAX_DEPTH);
	if (reader->count > NODE_MAX_COUNT)
		return pr_err(
			-E2BIG,
			"there are too many values: the limit is %d, with each alias written out" HINT
			"use ranges, or put large maps into map files",
			NODE_MAX_COUNT);
	return 0;
}

static int add_anchor(struct reader *reader, const yaml_char_t *name, struct node *node)
{
	if (!name)
		return 0;
	if (reader->anchors.nr == NODE_MAX_ANCHORS)
		return pr_err(-E2BIG, "there are too many anchors: the limit is %d",
			      NODE_MAX_ANCHORS);
	*vec__push(&reader->anchors) = (struct anchor){ xstrdup((const char *)name), node };
	return 0;
}

/* An anchor is known only from the end of its node on, so the tree has no cycles. */
static int follow_alias(struct reader *reader, const char *name, int depth, struct node **node)
{
	for (size_t i = reader->anchors.nr; i--;) {
		*node = reader->anchors.items[i].node;
		if (streq(reader->anchors.items[i].name, name))
			return count_nodes(reader, (*node)->count, depth + (int)(*node)->depth);
	}
	return pr_err(-EINVAL, "the alias *%.64s has no anchor before it", name);
}

static int by_key(const void *a, const void *b)
{
	const struct node_item *x = a, *y = b;

	return strcmp(x->key->text, y->key->text) ?: compare(x->key->at.line, y->key->at.line);
}

/* Adds the keys of @other that the sorted @mapping lacks. */
static int merge(struct node *mapping, const struct node *other)
{
	struct node own = *mapping;
	int err = node__expect(other, NODE_MAPPING, "what " MERGE_KEY " merges");

	for (size_t i = 0; !err && i < other->items.nr; i++) {
		const char *key = other->items.items[i].key->text;
		size_t at;

		own.items.items = mapping->items.items;
		at = vec__bisect(&own.items, item, strcmp(item->key->text, key) < 0);
		if (at == own.items.nr || !streq(own.items.items[at].key->text, key))
			*vec__push(&mapping->items) = other->items.items[i];
	}
	vec__sort(&mapping->items, by_key);
	return err;
}

static int finish_mapping(struct node *mapping)
{
	struct node *merged = node__get(mapping, MERGE_KEY);
	struct node_item *items = mapping->items.items;
	size_t kept = 0;
	int err = 0;

	vec__sort(&mapping->items, by_key);
	for (size_t i = 0; i < mapping->items.nr; i++) {
		log__at_node(items[i].key);

		if (i && streq(items[i].key->text, items[i - 1].key->text))
			return pr_err(-EINVAL, "the key '%.64s' is given twice",
				      items[i].key->text);
		if (!streq(items[i].key->text, MERGE_KEY))
			items[kept++] = items[i];
	}
	mapping->items.nr = kept;
	if (merged && merged->type == NODE_LIST && merged->items.nr > NODE_MAX_DEPTH)
		return pr_err(-E2BIG, MERGE_KEY " merges too much: the limit is %d mappings",
			      NODE_MAX_DEPTH);
	node__for_each(merged, other)
		err = err ?: merge(mapping, other);
	return err;
}

static int read_node(struct reader *reader, int depth, struct node **node);

static int read_items(struct reader *reader, int depth, struct node *parent)
{
	for (;;) {
		struct node *key = NULL, *value;
		int err = read_node(reader, depth, &value);

		if (err)
			return err;
		if (!value)
			return parent->type == NODE_MAPPING ? finish_mapping(parent) : 0;
		if (parent->type == NODE_MAPPING) {
			key = value;
			err = first_of(node__expect(key, NODE_SCALAR, "a key"),
				       read_node(reader, depth, &value));
			if (err || !value)
				return -EINVAL;
		}
		node__append(parent, key, value);
		parent->count += value->count + !!key;
		parent->depth = MAX(parent->depth, value->depth + 1);
	}
}

/* Sets *@node to NULL at the end of a list, a mapping or the text. */
static int read_node(struct reader *reader, int depth, struct node **node)
{
	__cleanup(yaml_event_delete) yaml_event_t event = {};
	int err = next_event(reader, &event);
	const char *text;

	*node = NULL;
	switch (err ? YAML_NO_EVENT : event.type) {
	case YAML_STREAM_START_EVENT:
	case YAML_DOCUMENT_START_EVENT:
	case YAML_DOCUMENT_END_EVENT:
		return read_node(reader, depth, node);
	case YAML_ALIAS_EVENT:
		return follow_alias(reader, (const char *)event.data.alias.anchor, depth, node);
	case YAML_SCALAR_EVENT:
		text = (const char *)event.data.scalar.value;
		if (strlen(text) != event.data.scalar.length)
			return pr_err(-EINVAL, "a string cannot hold a NUL" HINT
					       "give bytes as in hex:610062");
		*node = document__add(reader->document, NODE_SCALAR, text, reader->at);
		(*node)->quoted = event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
		return first_of(count_nodes(reader, 1, depth),
				add_anchor(reader, event.data.scalar.anchor, *node));
	case YAML_SEQUENCE_START_EVENT:
		*node = document__add(reader->document, NODE_LIST, NULL, reader->at);
		return first_of(count_nodes(reader, 1, depth), read_items(reader, depth + 1, *node),
				add_anchor(reader, event.data.sequence_start.anchor, *node));
	case YAML_MAPPING_START_EVENT:
		*node = document__add(reader->document, NODE_MAPPING, NULL, reader->at);
		return first_of(count_nodes(reader, 1, depth), read_items(reader, depth + 1, *node),
				add_anchor(reader, event.data.mapping_start.anchor, *node));
	default:
		return err;
	}
}

static struct node *parse(struct reader *reader, const char *text)
{
	struct node *root, *second = NULL;
	int err;

	log__at(reader->at.source);
	yaml_parser_initialize(&reader->parser);
	yaml_parser_set_input_string(&reader->parser, (const yaml_char_t *)text, strlen(text));
	err = read_node(reader, 0, &root);
	if (!err && root)
		err = read_node(reader, 0, &second);
	if (!err && second)
		err = pr_err(-EINVAL, "a second YAML document starts here, and only one is read");
	if (!err && !root)
		root = document__add(reader->document, NODE_SCALAR, "", reader->at);
	yaml_parser_delete(&reader->parser);
	vec__for_each(&reader->anchors, anchor)
		free(anchor->name);
	vec__free(&reader->anchors);
	return err ? NULL : root;
}

struct node *document__parse_file(struct document *document, const char *text, const char *path)
{
	return parse(&(struct reader){ document, .at = { path, 1, NULL }, .whole_file = true },
		     text);
}

struct node *document__parse_value(struct document *document, const char *text,
				   struct log_location at)
{
	if (!*text || !strchr("[{\"'", *text))
		return document__add(document, NODE_SCALAR, text, at);
	return parse(&(struct reader){ document, .at = at }, text);
}

bool node__is_null(const struct node *node)
{
	return node->type == NODE_SCALAR && !node->quoted &&
	       (!*node->text || streq(node->text, "~") || streq(node->text, "null"));
}

struct node *node__get(const struct node *node, const char *key)
{
	for (size_t i = 0; node && node->type == NODE_MAPPING && i < node->items.nr; i++) {
		if (streq(node->items.items[i].key->text, key))
			return node->items.items[i].value;
	}
	return NULL;
}

struct node *node__at(struct node *node, size_t index)
{
	if (node && node->type == NODE_LIST)
		return index < node->items.nr ? node->items.items[index].value : NULL;
	return index ? NULL : node;
}

int node__expect(const struct node *node, enum node_type type, const char *what)
{
	static const char *const names[] = { "a single value", "a list",
					     "a mapping of keys to values" };

	if (node->type == type || (type == NODE_MAPPING && node__is_null(node)))
		return 0;
	log__at_node(node);
	if (node->type == NODE_SCALAR)
		return pr_err(-EINVAL, "%s has to be %s, not '%.64s'", what, names[type],
			      node->text);
	return pr_err(-EINVAL, "%s has to be %s, not %s", what, names[type], names[node->type]);
}

static int check_key(const struct node *key, const char *const *keys, const char *what)
{
	struct nearest nearest = { .word = key->text };
	__free char *all = NULL;

	for (const char *const *known = keys; *known; known++) {
		if (streq(*known, key->text))
			return 0;
	}
	for (; *keys; keys++) {
		nearest__offer(&nearest, *keys);
		text__append(&all, ", ", "%s", *keys);
	}
	log__at_node(key);
	if (*nearest.best)
		return pr_err(-EINVAL, "%s has no key '%.64s'" HINT "did you mean '%s'?", what,
			      key->text, nearest.best);
	return pr_err(-EINVAL, "%s has no key '%.64s'" HINT "its keys are %s", what, key->text,
		      all);
}

int node__check_keys(const struct node *node, const char *const *keys, const char *what)
{
	int err = node__expect(node, NODE_MAPPING, what);

	for (size_t i = 0; !err && i < node->items.nr; i++)
		err = check_key(node->items.items[i].key, keys, what);
	return err;
}

int node__to_bool(const struct node *node, const char *what, bool *value)
{
	if (node__expect(node, NODE_SCALAR, what))
		return -EINVAL;
	if (value__to_bool(node->text, value))
		return 0;
	log__at_node(node);
	return pr_err(-EINVAL, "%s has to be true or false, not '%.64s'", what, node->text);
}

int node__to_u64(const struct node *node, const char *what, u64 most, u64 *value)
{
	if (node__expect(node, NODE_SCALAR, what))
		return -EINVAL;
	if (!text__to_u64(node->text, 0, value) && *value <= most)
		return 0;
	log__at_node(node);
	return pr_err(-EINVAL, "%s has to be a number from 0 to %llu, not '%.64s'", what, most,
		      node->text);
}
