// SPDX-License-Identifier: GPL-2.0-only
#include "suite/input_reader.h"

#include "base/text.h"
#include "suite/packet_builder.h"
#include "value/map_file.h"
#include "value/value.h"

static const char *const keys[] = { "data", "pcap", "packet" };

const struct node *input__find(const struct node *mapping)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (node__get(mapping, keys[i]))
			return node__get(mapping, keys[i]);
	}
	return NULL;
}

/* Files are known by their paths, and built packets by their nodes. */
static char *describe_origin(const struct node *mapping, const struct node *defaults)
{
	char *origin = xstrdup("");

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		node__for_each(node__get(mapping, keys[i]), item) {
			__free char *path = item->text ? node__path(item) : NULL;

			if (path && !streq(keys[i], "packet"))
				text__append(&origin, "\n", "%s %zu %s", keys[i], strlen(path),
					     path);
			else
				text__append(&origin, "\n", "%p %p", item, defaults);
		}
	}
	return origin;
}

static int read_files(struct packets *packets, const struct node *mapping, const char *key,
		      int (*read)(struct packets *packets, const char *path))
{
	node__for_each(node__get(mapping, key), item) {
		__free char *path = NULL;

		if (node__expect(item, NODE_SCALAR, key))
			return -EINVAL;
		path = node__path(item);
		log__at(item->at.line ? item->at.source : NULL, item->at.line);
		if (read(packets, path))
			return -EINVAL;
	}
	return 0;
}

static int read_packets(struct packets *packets, const struct node *mapping, struct node *defaults)
{
	const struct node *capture = node__at(node__get(mapping, "pcap"), 0);
	int err = first_of(read_files(packets, mapping, "data", packets__read_frame),
			   read_files(packets, mapping, "pcap", packets__read_capture));

	node__for_each(node__get(mapping, "packet"), spec)
		err = err ?: packets__build(packets, spec, defaults);
	if (err || packets->nr)
		return err;
	if (!input__find(mapping)) {
		packets__add_default(packets);
		return 0;
	}
	log__at_node(capture ?: mapping);
	if (capture)
		return pr_err(-EINVAL, "the capture '%s' has no packets that can be run",
			      capture->text);
	return pr_err(-EINVAL, "the input has no packets");
}

int input_reader__read(struct input_reader *reader, const struct node *mapping,
		       struct node *defaults, const struct packets **packets)
{
	__free char *origin = describe_origin(mapping, defaults);
	struct suite *suite = reader->suite;
	struct packets *new;
	int err;

	if (!keymap__add(&reader->by_origin, TEXT_KEY(origin), suite->inputs.nr)) {
		*packets = suite->inputs.items[keymap__find(&reader->by_origin, TEXT_KEY(origin))];
		return 0;
	}
	*packets = new = *vec__push(&suite->inputs) = xcalloc(1, sizeof(*new));
	err = read_packets(new, mapping, defaults);
	packets__finish(new);
	reader->bytes += new->all.len;
	if (!err && reader->bytes > PACKETS_MAX_SIZE)
		return pr_err(-EFBIG, "there are too many packets: the limit is %lu MiB in all",
			      PACKETS_MAX_SIZE / MIB);
	return err;
}

static int set_member(struct input *input, const char *name, const struct node *value)
{
	struct nearest nearest = { .word = name };
	__free char *all = NULL;
	size_t size;
	u8 *member = run_context__member(&input->context, name, &size);

	log__at_node(value);
	if (member) {
		memset(run_context__member(&input->given, name, &size), 0xff, size);
		return first_of(node__expect(value, NODE_SCALAR, name),
				value__parse(value->text, member, size, name, NULL));
	}
	for (const char *const *known = run_context_names; *known; known++) {
		nearest__offer(&nearest, *known);
		text__append(&all, ", ", "%s", *known);
	}
	if (*nearest.best && !text__after(name, nearest.best))
		return pr_err(-EINVAL,
			      "a test run cannot set '%.64s' of the context" HINT
			      "did you mean '%s'?",
			      name, nearest.best);
	return pr_err(-EINVAL,
		      "a test run cannot set '%.64s' of the context" HINT
		      "it can set %s; of the arrays, args[0] to args[%d] and cb[0] to cb[4]",
		      name, all, RUN_CONTEXT_ARGS - 1);
}

static int add_member(struct input *input, const char *name, struct node *value)
{
	int err = 0;

	if (value->type != NODE_LIST)
		return set_member(input, name, value);
	node__for_each(value, element) {
		__free char *indexed = xasprintf("%s[%zu]", name, element_index);

		err = err ?: set_member(input, indexed, element);
	}
	return err;
}

int input__add_context(struct input *input, struct node *ctx)
{
	int err = 0;

	node__for_each(ctx, mapping) {
		input->has_context = true;
		err = err ?: node__expect(mapping, NODE_MAPPING, "ctx");
		vec__for_each(&mapping->items, item)
			err = err ?: add_member(input, item->key->text, item->value);
	}
	return err;
}
