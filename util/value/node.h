/* SPDX-License-Identifier: GPL-2.0-only */
/* YAML as a tree. Every scalar stays text, since only its use can tell what it means. */
#ifndef VALUE_NODE_H
#define VALUE_NODE_H

#include "base/log.h"
#include "base/vec.h"

#define NODE_MAX_DEPTH	 32
#define NODE_MAX_ANCHORS 1000
#define NODE_MAX_COUNT	 2000000 /* in one document, with each alias written out */

enum node_type {
	NODE_SCALAR,
	NODE_LIST,
	NODE_MAPPING,
};

struct node_item {
	struct node *key; /* a scalar; NULL in a list */
	struct node *value;
};

struct node {
	enum node_type type;
	struct log_location at;
	char *text; /* of a scalar */
	bool quoted;
	VEC(struct node_item) items; /* a mapping's are sorted by key */
	u32 count, depth;	     /* of the tree below it */
};

/* Owns nodes, which aliases let have several parents. A zeroed document is empty. */
struct document {
	VEC(struct node *) nodes;
};

/* Reads the whole text of the file @path. Both return NULL after logging an error. */
struct node *document__parse_file(struct document *document, const char *text, const char *path);

/* Reads a part of a line or an option. It is YAML only if it starts as a list, mapping or string. */
struct node *document__parse_value(struct document *document, const char *text,
				   struct log_location at);

/* @text is NULL unless the node is a scalar. */
struct node *document__add(struct document *document, enum node_type type, const char *text,
			   struct log_location at);
void document__exit(struct document *document);

static inline void node__append(struct node *parent, struct node *key, struct node *value)
{
	*vec__push(&parent->items) = (struct node_item){ key, value };
}

/* Whether it is what YAML makes of a key without a value. */
bool node__is_null(const struct node *node);

/* Returns NULL if @node is NULL or lacks @key. */
struct node *node__get(const struct node *node, const char *key);

/* Treats anything but a list as a list of itself, and NULL as an empty one. Returns NULL at the end. */
struct node *node__at(struct node *node, size_t index);

#define node__for_each(parent, item)                                           \
	for (size_t item##_index = 0, item##_on = 1; item##_on; item##_on = 0) \
		for (struct node * item; (item = node__at(parent, item##_index)); item##_index++)

/* Starts each message with the place of @node, until the end of the scope. */
#define log__at_node(node) log__at((node)->at.source, (node)->at.line, (node)->at.unit)

/* These log their errors, in which @what names the node. A null passes for an empty mapping. */
int node__expect(const struct node *node, enum node_type type, const char *what);
int node__check_keys(const struct node *node, const char *const *keys, const char *what);
int node__to_bool(const struct node *node, const char *what, bool *value);
int node__to_u64(const struct node *node, const char *what, u64 most, u64 *value);

#endif
