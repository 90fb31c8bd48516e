// SPDX-License-Identifier: GPL-2.0-only
/*
 * A suite as one stream of bytes, which is how it gets into a guest of the same version.
 *
 * Each function here both writes and reads its part, so that the two cannot come to differ.
 */
#include "suite/suite.h"

struct stream {
	bool reading;
	FILE *file;	 /* to read from */
	struct blob out; /* what has been written */
	bool failed;
	struct suite *suite; /* NULL if the bytes are only compared */
};

static void move_bytes(struct stream *stream, void *data, size_t len)
{
	if (!len)
		return;
	if (!stream->reading) {
		blob__append(&stream->out, data, len);
	} else if (stream->failed || fread(data, len, 1, stream->file) != 1) {
		stream->failed = true;
		memset(data, 0, len);
	}
}

#define move(stream, field) move_bytes(stream, &(field), sizeof(field))

/* Returns @data, or what has been read in its place. A NUL follows that. */
static void *move_array(struct stream *stream, void *data, size_t len)
{
	data = stream->reading ? xcalloc(len + 1, 1) : data;
	move_bytes(stream, data, len);
	return data;
}

/* Gives a vector that is being read its zeroed items. */
#define move_length(stream, vec)                                                \
	do {                                                                    \
		move(stream, (vec)->nr);                                        \
		if ((stream)->reading) {                                        \
			(vec)->items = xcalloc((vec)->nr, vec__item_size(vec)); \
			(vec)->cap = (vec)->nr;                                 \
		}                                                               \
	} while (0)

static void move_blob(struct stream *stream, struct blob *blob)
{
	move(stream, blob->len);
	blob->data = move_array(stream, blob->data, blob->len);
}

static void move_text(struct stream *stream, char **text)
{
	size_t size = *text ? strlen(*text) + 1 : 0;

	move(stream, size);
	if (size)
		*text = move_array(stream, *text, size);
}

static void move_names(struct stream *stream, name_list_t *names)
{
	move_length(stream, names);
	vec__for_each(names, name)
		move_text(stream, name);
}

static void move_entries(struct stream *stream, struct map_entries **pointer)
{
	struct map_entries *entries = *pointer;
	bool present = entries;

	move(stream, present);
	if (!present)
		return;
	*pointer = entries = entries ?: xcalloc(1, sizeof(*entries));
	move_text(stream, &entries->map);
	move(stream, entries->key_size);
	move(stream, entries->value_size);
	move(stream, entries->fixed);
	move(stream, entries->nr);
	entries->keys = move_array(stream, entries->keys, entries->nr * entries->key_size);
	entries->values = move_array(stream, entries->values, entries->nr * entries->value_size);
	if (stream->suite) {
		move_text(stream, &entries->source);
		move_text(stream, &entries->unit);
		entries->origins = move_array(stream, entries->origins,
					      entries->nr * sizeof(*entries->origins));
	}
	move_entries(stream, &entries->by_cpu);
	move_length(stream, &entries->refs);
	vec__for_each(&entries->refs, ref) {
		move_text(stream, &ref->name);
		move_entries(stream, &ref->entries);
	}
}

static void move_variable(struct stream *stream, struct variable *variable)
{
	move_text(stream, &variable->section);
	move(stream, variable->object);
	move(stream, variable->constant);
	move(stream, variable->offset);
	move(stream, variable->size);
	move_blob(stream, &variable->bytes);
}

static void move_state(struct stream *stream, struct state *state)
{
	move_length(stream, &state->variables);
	vec__for_each(&state->variables, variable)
		move_variable(stream, variable);
	move_length(stream, &state->maps);
	vec__for_each(&state->maps, entries)
		move_entries(stream, entries);
	move_length(stream, &state->sizes);
	vec__for_each(&state->sizes, size) {
		move_text(stream, &size->map);
		move(stream, size->max_entries);
	}
}

static void move_packets(struct stream *stream, struct packets **pointer)
{
	struct packets *packets = *pointer = *pointer ?: xcalloc(1, sizeof(*packets));

	move(stream, packets->nr);
	move_blob(stream, &packets->all);
	move_length(stream, &packets->contexts);
	move_bytes(stream, packets->contexts.items,
		   packets->contexts.nr * vec__item_size(&packets->contexts));
}

static void move_input(struct stream *stream, struct input *input)
{
	const struct suite *suite = stream->suite;
	size_t at = 0;

	while (!stream->reading && at < suite->inputs.nr &&
	       suite->inputs.items[at] != input->packets)
		at++;
	move(stream, at);
	input->packets = at < suite->inputs.nr ? suite->inputs.items[at] : NULL;
	move(stream, input->has_context);
	if (input->has_context) {
		move(stream, input->context);
		move(stream, input->given);
	}
}

static void move_scenario(struct stream *stream, struct scenario *scenario)
{
	move_text(stream, &scenario->name);
	move_names(stream, &scenario->progs);
	move_names(stream, &scenario->unrun);
	move(stream, scenario->demanded);
	move(stream, scenario->static_events);
	move(stream, scenario->load);
	move_state(stream, &scenario->state);
	move_input(stream, &scenario->input);
	move_length(stream, &scenario->setups);
	vec__for_each(&scenario->setups, setup) {
		move_text(stream, &setup->prog);
		move_input(stream, &setup->input);
		move(stream, setup->feed);
	}
	move(stream, scenario->cold);
	move(stream, scenario->has_clock);
	move(stream, scenario->clock);
	move_text(stream, &scenario->expect);
	move_length(stream, &scenario->doubts.all);
	vec__for_each(&scenario->doubts.all, doubt) {
		move(stream, doubt->kind);
		move_text(stream, &doubt->text);
	}
}

static void move_suite(struct stream *stream, struct suite *suite)
{
	move_length(stream, &suite->objects);
	vec__for_each(&suite->objects, file) {
		move_text(stream, &file->path);
		move_blob(stream, &file->contents);
		move_length(stream, &file->types);
		vec__for_each(&file->types, type) {
			move_text(stream, &type->glob);
			move(stream, type->type);
			move(stream, type->attach_type);
		}
	}
	move_length(stream, &suite->inputs);
	vec__for_each(&suite->inputs, packets)
		move_packets(stream, packets);
	move_state(stream, &suite->common);
	move_state(stream, &suite->options);
	move_length(stream, &suite->scenarios);
	vec__for_each(&suite->scenarios, scenario)
		move_scenario(stream, scenario);
	move(stream, suite->is_outline);
	move(stream, suite->placement);
	move(stream, suite->contention);
	move(stream, suite->hist);
	move(stream, suite->profile);
	move(stream, suite->outputs);
	move(stream, suite->keep_going);
}

struct blob suite__pack(const struct suite *suite)
{
	struct stream stream = { .suite = (struct suite *)suite };

	move_suite(&stream, stream.suite);
	return stream.out;
}

int suite__unpack(struct suite *suite, FILE *file)
{
	struct stream stream = { .reading = true, .file = file, .suite = suite };

	move_suite(&stream, suite);
	return stream.failed ? -ENODATA : 0;
}

/* Returns the part of @state that needs a load of its own, as bytes to compare. */
static struct blob state__pack_load(const struct state *state)
{
	struct stream stream = {};
	struct state load = { .sizes = state->sizes };

	vec__for_each(&state->variables, variable) {
		if (variable->constant)
			*vec__push(&load.variables) = *variable;
	}
	vec__for_each(&state->maps, entries) {
		if ((*entries)->fixed)
			*vec__push(&load.maps) = *entries;
	}
	move_state(&stream, &load);
	vec__free(&load.variables);
	vec__free(&load.maps);
	return stream.out;
}

struct load_key {
	struct blob bytes;
	struct scenario scenario;
};

static int compare_loads(const struct load_key *a, const struct load_key *b)
{
	return first_of(compare(a->bytes.len, b->bytes.len),
			memcmp(a->bytes.data, b->bytes.data, a->bytes.len));
}

static int by_load(const void *a, const void *b)
{
	const struct load_key *x = a, *y = b;

	return compare_loads(x, y) ?: strcmp(x->scenario.name, y->scenario.name);
}

void suite__group_by_load(struct suite *suite)
{
	size_t nr = suite->scenarios.nr;
	__free struct load_key *keys = xcalloc(nr, sizeof(*keys));
	struct scenario *scenarios = suite->scenarios.items;

	for (size_t i = 0; i < nr; i++)
		keys[i] = (struct load_key){ state__pack_load(&scenarios[i].state), scenarios[i] };
	qsort(keys, nr, sizeof(*keys), by_load);
	for (size_t i = 0; i < nr; i++) {
		scenarios[i] = keys[i].scenario;
		scenarios[i].load =
			i ? scenarios[i - 1].load + !!compare_loads(&keys[i - 1], &keys[i]) : 0;
	}
	for (size_t i = 0; i < nr; i++)
		blob__exit(&keys[i].bytes);
}
