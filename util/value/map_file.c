// SPDX-License-Identifier: GPL-2.0-only
#include "value/map_file.h"

#include <jansson.h>
#include <netinet/in.h>

#include "base/text.h"
#include "value/range.h"
#include "value/value.h"

#define BLANKS	  " \t\r\n"
#define LINE_HINT HINT "a line is KEY = VALUE, as in 10.0.0.0/8 = 1"
#define CPU_MAX	  65535

/* Beside the bytes, a dump has typed values, and those can be too large for a JSON integer. */
#define DUMP_FLAGS (JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL)

struct reader {
	const struct map_shape *shape;
	struct map_entries *entries;
	size_t inner_size; /* of the entries of inner maps so far */
	u64 nr_keys;	   /* that lines for all CPUs have given so far */
};

char *node__path(const struct node *node)
{
	const char *slash = node->at.line ? strrchr(node->at.source, '/') : NULL;

	if (!slash || *node->text == '/')
		return xstrdup(node->text);
	return xasprintf("%.*s/%s", (int)(slash - node->at.source), node->at.source, node->text);
}

static bool holds_refs(const struct map_shape *shape)
{
	return shape->inner || shape->type == BPF_MAP_TYPE_PROG_ARRAY;
}

static int encode(const struct btf_target *target, const struct node *node, u8 *bytes)
{
	struct btf_place whole = btf_target__whole(target);

	return btf_target__encode(target, &whole, node, bytes);
}

/* In an LPM trie, an address by itself stands for that one host. */
static int encode_key(const struct reader *reader, const struct node *node, u8 *bytes)
{
	size_t size = reader->shape->key.size - sizeof(u32);

	if (reader->shape->type == BPF_MAP_TYPE_LPM_TRIE && node->type == NODE_SCALAR &&
	    (size == sizeof(struct in_addr) || size == sizeof(struct in6_addr)) &&
	    strpbrk(node->text, ".:") && value__try(node->text, bytes + sizeof(u32), size)) {
		memcpy(bytes, &(u32){ 8 * size }, sizeof(u32));
		return 0;
	}
	return encode(&reader->shape->key, node, memset(bytes, 0, reader->shape->key.size));
}

static int add_ref(struct reader *reader, struct node *value)
{
	static const char *const keys[] = { "entries", NULL };
	struct map_ref *ref = vec__push(&reader->entries->refs);
	struct node *entries = node__get(value, "entries");
	int err;

	if (!reader->shape->inner || value->type == NODE_SCALAR) {
		err = node__expect(value, NODE_SCALAR, "the name of a program");
		ref->name = xstrdup(value->text ?: "");
		return err;
	}
	err = node__check_keys(value, keys, "an inner map");
	if (!err && !entries)
		return pr_err(-EINVAL, "an inner map needs 'entries'" HINT
				       "give it a map file or a list, which may be []");
	err = err ?: map_file__read(reader->shape->inner, entries, &ref->entries);
	reader->inner_size += err ? 0 : map_entries__size(ref->entries);
	if (reader->inner_size > MAP_ENTRIES_MAX_DATA)
		return pr_err(-EFBIG,
			      "the inner maps of %s are too much data: the limit is %lu MiB",
			      reader->shape->name, MAP_ENTRIES_MAX_DATA / MIB);
	return err;
}

/* A long range takes a while to write out, so it is first compared with what the map can hold. */
static int check_range(struct reader *reader, u64 count, int cpu)
{
	if (cpu == ALL_CPUS)
		reader->nr_keys += count;
	if (count == 1)
		return 0;
	return map_entries__check_room(reader->entries, MAX(reader->nr_keys, count),
				       reader->shape->room);
}

/* Each combination of the key's ranges is an entry. The value's ranges go round beside them. */
static int add_entries(struct reader *reader, struct node *key, struct node *value, int cpu)
{
	__cleanup(ranges__exit) struct ranges keys = {};
	__cleanup(ranges__exit) struct ranges values = { .count = 1 };
	struct map_entries *entries = reader->entries;
	struct entry_origin origin = { key->at.line, cpu };
	bool refs = holds_refs(reader->shape);
	int err = first_of(ranges__init(&keys, key),
			   refs ? add_ref(reader, value) : ranges__init(&values, value));
	u64 count = entries->key_size ? keys.count : values.count;

	if (!err && values.count > count)
		return pr_err(-EINVAL, "the value has a range of %llu, for only %llu key%s",
			      values.count, count, count == 1 ? "" : "s");
	err = first_of(err, check_range(reader, count, cpu), map_entries__reserve(entries, count));
	for (u64 i = 0; i < count && !err; i++) {
		size_t at = map_entries__add(entries, origin);
		u8 *bytes = map_entries__value(entries, at);

		ranges__select(&keys, i);
		ranges__select(&values, i);
		err = encode_key(reader, key, map_entries__key(entries, at));
		if (refs)
			memcpy(bytes, &(u32){ entries->refs.nr - 1 }, sizeof(u32));
		else if (i < values.count)
			err = err ?: encode(&reader->shape->value, value, bytes);
		else
			memcpy(bytes, map_entries__value(entries, at - values.count),
			       entries->value_size);
	}
	return err;
}

/* As strchrnul(), but it passes over quoted strings. */
static char *find_unquoted(char *text, char wanted)
{
	char quote = 0, before = ' ';

	for (; *text && (quote || *text != wanted); before = *text++) {
		if (quote == '"' && *text == '\\' && text[1])
			text++;
		else if (*text == quote)
			quote = 0;
		else if (!quote && strchr("\"'", *text) && strchr(" \t[{,='", before))
			quote = *text;
	}
	return text;
}

/* Cuts "@ CPU" off the end of @key. */
static int split_cpu(const struct reader *reader, char *key, int *cpu)
{
	enum bpf_map_type type = reader->shape->type;
	char *at = find_unquoted(key, '@');
	u64 number;

	*cpu = ALL_CPUS;
	if (!*at)
		return 0;
	*at++ = '\0';
	if (text__to_u64(text__trim(at), 10, &number) || number > CPU_MAX)
		return pr_err(-EINVAL, "'%.64s' is not the number of a CPU", text__trim(at));
	if (type != BPF_MAP_TYPE_PERCPU_ARRAY && type != BPF_MAP_TYPE_PERCPU_HASH &&
	    type != BPF_MAP_TYPE_LRU_PERCPU_HASH && !reader->shape->key.optional)
		return pr_err(-EINVAL, "%s has no values for each CPU" HINT "leave out '@ %llu'",
			      reader->shape->name, number);
	*cpu = (int)number;
	return 0;
}

static int parse_line(struct reader *reader, char *text, size_t line)
{
	__cleanup(document__exit) struct document document = {};
	struct log_location at = { reader->entries->source, line, NULL };
	struct node *key, *value;
	char *equals;
	int cpu;

	log__locate(at);
	*find_unquoted(text, '#') = '\0';
	text = text__trim(text);
	if (!*text)
		return 0;
	equals = find_unquoted(text, '=');
	if (!*equals)
		return pr_err(-EINVAL, "'%.64s' has no '='" LINE_HINT, text);
	*equals = '\0';
	if (split_cpu(reader, text, &cpu))
		return -EINVAL;
	key = document__parse_value(&document, text__trim(text), at);
	value = key ? document__parse_value(&document, text__trim(equals + 1), at) : NULL;
	return value ? add_entries(reader, key, value, cpu) : -EINVAL;
}

static int parse_lines(struct reader *reader, char *text)
{
	int err = 0;

	for (size_t line = 1; *text && !err; line++) {
		size_t len = strcspn(text, "\r\n");
		char *next = text + len +
			     (text[len] == '\r' && text[len + 1] == '\n' ? 2 : !!text[len]);

		text[len] = '\0';
		err = parse_line(reader, text, line);
		text = next;
	}
	return err;
}

/* A list such as ["0x0a", "0x00"]. */
static bool read_bytes(const json_t *list, u8 *bytes, size_t size)
{
	if (json_array_size(list) != size)
		return false;
	for (size_t i = 0; i < size; i++) {
		const char *text = json_string_value(json_array_get(list, i));
		u64 byte;

		if (!text || text__to_u64(text, 0, &byte) || byte > 0xff)
			return false;
		bytes[i] = byte;
	}
	return true;
}

/* The bytes of a section mean something only to an object that has the same variables in it. */
static int check_variables(const struct reader *reader, const json_t *item)
{
	const struct btf_type *section = reader->shape->section;
	const struct btf *btf = reader->shape->value.btf;
	const json_t *typed = json_object_get(json_object_get(item, "formatted"), "value");
	const json_t *dumped = json_object_iter_value(json_object_iter((json_t *)typed));

	for (size_t i = 0; dumped && i < MAX(json_array_size(dumped), btf_vlen(section)); i++) {
		const char *theirs =
			json_object_iter_key(json_object_iter(json_array_get(dumped, i)));
		const char *ours = NULL;

		if (i < btf_vlen(section))
			ours = btf__name_of(btf, btf_var_secinfos(section)[i].type);
		if (!theirs || !ours || !streq(theirs, ours))
			return pr_err(
				-EINVAL,
				"'%s' has the variable %.64s where the object's %s has %.64s" HINT
				"dump it from a program with the same variables, or use --set",
				reader->entries->source, theirs ?: "(none)", reader->shape->name,
				ours ?: "none");
	}
	return 0;
}

static int add_dumped(struct reader *reader, const json_t *item)
{
	struct map_entries *entries = reader->entries;
	const json_t *values = json_object_get(item, "values");
	const json_t *holder = json_array_get(values, reader->shape->cpu) ?: item;
	size_t at;

	if (reader->shape->section && check_variables(reader, item))
		return -EINVAL;
	if (map_entries__reserve(entries, 1))
		return -EFBIG;
	at = map_entries__add(entries, (struct entry_origin){ entries->nr + 1, ALL_CPUS });
	if (read_bytes(json_object_get(item, "key"), map_entries__key(entries, at),
		       entries->key_size) &&
	    read_bytes(json_object_get(holder, "value"), map_entries__value(entries, at),
		       entries->value_size))
		return 0;
	return pr_err(-EINVAL,
		      "'%s', entry %zu needs a \"key\" of %u bytes and a \"value\" of %u" HINT
		      "'bpftool -j map dump' writes them, for a map of the same sizes",
		      entries->source, at + 1, entries->key_size, entries->value_size);
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* One entry at a time, since the tree of a whole dump takes twenty times its size. */
static int parse_dump(struct reader *reader, const struct blob *text)
{
	const char *at = skip_blanks(skip_blanks(text->data) + 1), *path = reader->entries->source;
	json_error_t error = { .text = "a comma or the last bracket is missing" };

	free(take(reader->entries->unit, xstrdup("entry")));
	if (holds_refs(reader->shape))
		return pr_err(
			-EINVAL,
			"'%s' is a dump, which cannot fill a program array or a map of maps" HINT
			"write lines of INDEX = PROGRAM, or KEY = {entries: FILE}",
			path);
	for (bool more = *at != ']'; more; at += more) {
		json_error_t own;
		json_auto_t *item = json_loadb(at, text->data + text->len - at, DUMP_FLAGS, &own);

		if (!item) {
			error = own;
			at = "";
			break;
		}
		if (add_dumped(reader, item))
			return -EINVAL;
		at = skip_blanks(at + own.position);
		more = *at == ',';
	}
	if (*at != ']' || *skip_blanks(at + 1))
		return pr_err(-EINVAL, "'%s' is cut short or not valid JSON after %zu entries: %s",
			      path, reader->entries->nr, error.text);
	return 0;
}

/* A line can start with a bracket too, but its members' names have no quotes. */
static bool is_dump(const char *text)
{
	const char *first = skip_blanks(text), *second = *first ? skip_blanks(first + 1) : "";

	if (*first != '[')
		return false;
	if (*second == '{')
		return strchr("\"}", *skip_blanks(second + 1));
	return !strchr(first, '=');
}

static void reader__init(struct reader *reader, const struct map_shape *shape, const char *source,
			 struct map_entries **entries)
{
	*entries = xcalloc(1, sizeof(**entries));
	**entries = (struct map_entries){ xstrdup(shape->name), xstrdup(source), xstrdup("line"),
					  shape->key.size,
					  .value_size = holds_refs(shape) ? sizeof(u32) :
									    shape->value.size };
	*reader = (struct reader){ .shape = shape, .entries = *entries };
}

/* An LPM trie takes keys that differ only after their prefixes for the same. */
static void clear_after_prefix(u8 *key, u32 size)
{
	u32 bits;

	memcpy(&bits, key, sizeof(bits));
	for (u32 i = sizeof(bits); i < size; i++) {
		if (bits < 8)
			key[i] &= 0xff00 >> bits;
		bits -= MIN(bits, 8);
	}
}

static int finish(const struct map_shape *shape, struct map_entries *entries)
{
	if (shape->type != BPF_MAP_TYPE_LPM_TRIE || entries->key_size < sizeof(u32))
		return map_entries__finish(entries, shape->cpu, NULL);
	for (size_t i = 0; i < entries->nr; i++)
		clear_after_prefix(map_entries__key(entries, i), entries->key_size);
	return map_entries__finish(
		entries, shape->cpu,
		"the bits after a prefix do not count: 10.1.0.0/8 is 10.0.0.0/8");
}

int map_file__parse(const struct map_shape *shape, struct blob *text, const char *path,
		    struct map_entries **entries)
{
	struct reader reader;
	int err;

	log__at(NULL);
	reader__init(&reader, shape, path, entries);
	if (blob__to_text(text))
		return pr_err(-EINVAL,
			      "the map file '%s' is not text" HINT
			      "save it as lines of KEY = VALUE, in UTF-8",
			      path);
	err = is_dump(text->data) ? parse_dump(&reader, text) : parse_lines(&reader, text->data);
	log__locate((struct log_location){});
	if (!err && !(*entries)->nr)
		doubts__add(
			shape->key.doubts, DOUBT_STATE,
			"the map file '%s' has no entries; if %s is meant to be empty, give it [] in place of the file",
			path, shape->name);
	return err ?: finish(shape, *entries);
}

static int read_entry(struct reader *reader, struct node *entry)
{
	static const char *const keys[] = { "key", "value", NULL };
	static const char *const inner_keys[] = { "entries", "key", NULL };
	struct node *key = node__get(entry, "key"), *value = node__get(entry, "value");
	struct node no_key = { NODE_SCALAR, entry->at, .text = (char[]){ "" } };
	struct node inner = *entry;

	log__at_node(entry);
	if (reader->shape->inner && !value) {
		if (node__check_keys(entry, inner_keys, "an inner map"))
			return -EINVAL;
		/* The items are sorted, so this leaves out the key. */
		inner.items.nr -= !!key;
		value = &inner;
	} else if (node__check_keys(entry, keys, "an entry")) {
		return -EINVAL;
	}
	if (!value || (!key && reader->shape->key.size))
		return pr_err(-EINVAL,
			      "an entry needs a key and a value" HINT "as in [{key: 1, value: 2}]");
	return add_entries(reader, key ?: &no_key, value, ALL_CPUS);
}

int map_file__read(const struct map_shape *shape, struct node *node, struct map_entries **entries)
{
	__cleanup(blob__exit) struct blob text = {};
	__free char *path = NULL;
	struct reader reader;
	int err = 0;

	log__at_node(node);
	*entries = NULL;
	if (node->type == NODE_SCALAR) {
		path = node__path(node);
		return first_of(blob__read(&text, path, "map file", MAP_FILE_MAX_SIZE),
				map_file__parse(shape, &text, path, entries));
	}
	reader__init(&reader, shape, node->at.source, entries);
	node__for_each(node, entry)
		err = err ?: read_entry(&reader, entry);
	return err ?: finish(shape, *entries);
}
