/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that a benchmark needs, as plain bytes that can go to a guest. A benchmark without a suite
 * file is a suite of one scenario that has no name. Everything here owns what it points to.
 */
#ifndef SUITE_SUITE_H
#define SUITE_SUITE_H

#include "model/rules.h"
#include "packet/packets.h"
#include "value/map_entries.h"

#define OBJECT_MAX_SIZE (256 * MIB)

/* The type of the programs in the sections that match, if libbpf does not know their name. */
struct section_type {
	char *glob;
	int type, attach_type;
};

struct object_file {
	char *path;
	struct blob contents;
	VEC(struct section_type) types;
};

typedef VEC(struct object_file) object_files_t;
typedef VEC(char *) name_list_t;

/* A value for a global variable, or for a part of one. */
struct variable {
	char *section;
	u32 object;
	bool constant;
	u64 offset, size;  /* in the section, in bits */
	struct blob bytes; /* from the one that has its first bit */
};

struct map_size {
	char *map;
	u32 max_entries;
};

/* What variables and maps hold at the start. A zeroed state leaves them as they were compiled. */
struct state {
	VEC(struct variable) variables;
	VEC(struct map_entries *) maps;
	VEC(struct map_size) sizes;
};

/* What runs are given. */
struct input {
	const struct packets *packets; /* the suite's; NULL for the output of the set-up before */
	bool has_context;
	struct run_context context, given; /* ->given has all bits set in the members that count */
};

/* Runs that come first, and are not measured. */
struct setup {
	char *prog; /* NULL for the one that is measured */
	struct input input;
	bool feed; /* the packets that it leaves are the next input */
};

struct scenario {
	char *name;	    /* untrusted; NULL without a suite file */
	name_list_t progs;  /* to be run */
	name_list_t unrun;  /* programs that are only loaded, for the static events */
	bool demanded;	    /* the user named them, so leaving one out is an error */
	u32 static_events;  /* a bit for each */
	u32 load;	    /* scenarios with the same number can share the loaded objects */
	struct state state; /* its own */
	struct input input;
	VEC(struct setup) setups;
	bool cold;
	bool has_clock;
	u64 clock;
	char *expect; /* a verdict, or NULL */
	struct doubts doubts;

	/* These stay on the host. */
	struct rules rules;
	char *state_description;
};

#define PLACEMENT_CPUS_MAX 64

/* Where the runs are made; see placement.c. */
struct placement {
	u64 cpus;   /* a bit for each that has packets; 0 if any one CPU will do */
	u32 home;   /* the one for all other work */
	u32 spread; /* the number that --cpus has given, or 0 */
};

/* How many CPUs a machine needs to have them all. */
static inline u32 placement__nr_cpus(const struct placement *placement)
{
	return PLACEMENT_CPUS_MAX - __builtin_clzll(placement->cpus | 1);
}

/* A zeroed suite is empty. */
struct suite {
	object_files_t objects;
	VEC(struct packets *) inputs;
	struct state common, options;	/* below and above each scenario's own */
	VEC(struct scenario) scenarios; /* by ->load, and then by name */
	bool is_outline;		/* its object only describes what a command loads */
	struct placement placement;
	bool contention; /* that is all that is measured; see bench/contention.c */
	bool hist, profile;
	bool outputs;	 /* the results get digests of the packets that the programs leave */
	bool keep_going; /* a program that the kernel refuses is a result, and not an error */
};

#define NR_LAYERS 3

struct layers {
	const struct state *at[NR_LAYERS];
};

/* Goes through the vector @member of each layer, in the order in which they apply. */
#define layers__for_each(layers, member, it)                           \
	for (int it##_layer = 0; it##_layer < NR_LAYERS; it##_layer++) \
		vec__for_each(&(layers)->at[it##_layer]->member, it)

/* Returns the states that make up that of @scenario, in the order in which they apply. */
static inline struct layers suite__layers(const struct suite *suite,
					  const struct scenario *scenario)
{
	return (struct layers){ { &suite->common, &scenario->state, &suite->options } };
}

/* Reports its errors. */
int suite__add_object(struct suite *suite, const char *path);
void suite__exit(struct suite *suite);

void scenario__exit(struct scenario *scenario);

/* Writes a variable into @section, which is large enough. */
void variable__write(const struct variable *variable, u8 *section);

/* Lays the context of @input over that of @packet. @context is where the result may be put. */
struct run_input input__for_run(const struct input *input, const struct packet *packet,
				struct run_context *context);

/* bundle.c: the suite as one stream of bytes, for a guest. */
struct blob suite__pack(const struct suite *suite);

/* Returns -ENODATA, without a report, if the file is cut short. */
int suite__unpack(struct suite *suite, FILE *file);

/* Sorts the scenarios, which have names, and gives them their ->load. */
void suite__group_by_load(struct suite *suite);

/*
 * placement.c: sets ->placement. Packets that have no captured CPU go to @nr_cpus by flow. It logs
 * its errors.
 */
int suite__place(struct suite *suite, u32 nr_cpus);

/* Puts a sample of all packets on two CPUs, which have no flow in common. It logs its errors. */
int suite__place_apart(struct suite *suite);

/* Moves the packets whose CPU is not @available, and adds a doubt to their scenarios. */
void suite__move_from(struct suite *suite, u64 available, const char *why);

#endif
