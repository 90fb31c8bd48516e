// SPDX-License-Identifier: GPL-2.0-only
#include "suite/object.h"

#include <fnmatch.h>

#include "base/log.h"
#include "base/privilege.h"
#include "kernel/test_run.h"

#define VERIFIER_LOG_SIZE  (16 * MIB)
#define VERIFIER_LOG_LINES 12

/* libbpf tells why it has failed only in its log, whose callback has no context. */
static struct {
	libbpf_print_fn_t next;
	char cause[256];
	char rejected[256]; /* the program that the kernel did not load */
} complaint;

static bool is_harmless(const char *line)
{
	return strstr(line, "gnor") || strstr(line, "skipping") || strstr(line, "Retrying");
}

static int keep_complaint(enum libbpf_print_level level, const char *fmt, va_list args)
{
	char line[sizeof(complaint.cause)];
	va_list copy;

	va_copy(copy, args);
	vsnprintf(line, sizeof(line), fmt, copy);
	va_end(copy);
	if (level == LIBBPF_WARN && !is_harmless(line)) {
		const char *text = text__trim(line);

		text = text__after(text, "libbpf: ") ?: text;
		if (!*complaint.cause)
			snprintf(complaint.cause, sizeof(complaint.cause), "%s", text);
		if (strstr(text, "BPF program load failed"))
			sscanf(text, "prog '%255[^']", complaint.rejected);
	}
	return complaint.next ? complaint.next(level, fmt, args) : 0;
}

static void start_listening(void)
{
	memset(&complaint, 0, sizeof(complaint));
	complaint.next = libbpf_set_print(keep_complaint);
}

static const char *stop_listening(int err)
{
	libbpf_set_print(complaint.next);
	return *complaint.cause ? complaint.cause : strerror(-err);
}

/* Sections that are too new for the libbpf at hand, or too old. The first match counts. */
static const struct section {
	const char *prefix;
	int type, attach_type;
} sections[] = {
	/* Since libbpf 1.2 and 1.3. Where a tc program is attached means nothing to a test run. */
	{ "netfilter", TYPE_NETFILTER, ATTACH_NETFILTER },
	{ "tcx/", BPF_PROG_TYPE_SCHED_CLS, 0 },
	{ "tc/", BPF_PROG_TYPE_SCHED_CLS, 0 },
	{ "netkit/", BPF_PROG_TYPE_SCHED_CLS, 0 },

	/* Before libbpf 1.0, anything could follow these. */
	{ "xdp_devmap", BPF_PROG_TYPE_XDP, BPF_XDP_DEVMAP },
	{ "xdp_cpumap", BPF_PROG_TYPE_XDP, BPF_XDP_CPUMAP },
	{ "xdp", BPF_PROG_TYPE_XDP, BPF_XDP },
	{ "classifier", BPF_PROG_TYPE_SCHED_CLS, 0 },
	{ "action", BPF_PROG_TYPE_SCHED_ACT, 0 },
	{ "socket", BPF_PROG_TYPE_SOCKET_FILTER, 0 },
};

/* A type goes by the name of a section that has it, as "tc" does, or by the kernel's name. */
static int find_type(const char *name, struct section_type *result)
{
	enum bpf_attach_type attach_type = 0;
	enum bpf_prog_type type;

	if (libbpf_prog_type_by_name(name, &type, &attach_type)) {
		for (type = 1; !streq(libbpf_bpf_prog_type_str(type) ?: name, name);)
			type++;
	}
	*result = (struct section_type){ NULL, type, attach_type };
	if (libbpf_bpf_prog_type_str(type))
		return 0;
	return pr_err(-EINVAL,
		      "'%.64s' is not a type of program" HINT
		      "give TYPE or SECTION-GLOB=TYPE, with a type such as xdp, tc or socket",
		      name);
}

int object_files__add_type(object_files_t *files, const char *text)
{
	const char *equals = strrchr(text, '=');
	struct section_type type;

	if (find_type(equals ? equals + 1 : text, &type))
		return -EINVAL;
	vec__for_each(files, file) {
		size_t at = 0;

		/* A type without a glob is for the sections that none of the others matches. */
		while (at < file->types.nr && !streq(file->types.items[at].glob, "*"))
			at++;
		type.glob = equals ? xstrndup(text, equals - text) : xstrdup("*");
		*vec__insert(&file->types, equals ? at : file->types.nr) = type;
	}
	return 0;
}

static void infer_type(struct bpf_program *prog, const struct object_file *file)
{
	const char *number = text__after(bpf_program__section_name(prog), OUTLINE_SECTION);

	if (number)
		bpf_program__set_type(prog, strtoul(number, NULL, 10));
	if (bpf_program__type(prog) != BPF_PROG_TYPE_UNSPEC)
		return;
	vec__for_each(&file->types, given) {
		if (!fnmatch(given->glob, bpf_program__section_name(prog), 0)) {
			bpf_program__set_type(prog, given->type);
			bpf_program__set_expected_attach_type(prog, given->attach_type);
			return;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (text__after(bpf_program__section_name(prog), sections[i].prefix)) {
			bpf_program__set_type(prog, sections[i].type);
			bpf_program__set_expected_attach_type(prog, sections[i].attach_type);
			return;
		}
	}
}

/* bpf2go takes the type of a buffer's events from its value, and the kernel allows none. */
static void drop_event_type(struct bpf_map *map)
{
	if (bpf_map__type(map) == BPF_MAP_TYPE_RINGBUF)
		bpf_map__set_value_size(map, 0);
	if (bpf_map__type(map) == BPF_MAP_TYPE_PERF_EVENT_ARRAY) {
		bpf_map__set_key_size(map, sizeof(u32));
		bpf_map__set_value_size(map, sizeof(u32));
	}
}

/* Aya and loaders from before libbpf 1.0 define their maps in a section named "maps". */
static const char *advise_on_opening(const char *cause)
{
	if (strstr(cause, "legacy map definitions"))
		return "its maps are defined in the old way, as Aya does; let its own loader load it, with 'perf-bpf bench --emulate -- LOADER'";
	return "it may be cut short, or too old or new for this libbpf; -v shows its log";
}

static int open_object(struct objects *objects, const struct object_file *file)
{
	LIBBPF_OPTS(bpf_object_open_opts, opts, .object_name = "bench",
		    .kernel_log_buf = objects->verifier_log,
		    .kernel_log_size = VERIFIER_LOG_SIZE - 1);
	struct bpf_program *prog;
	struct bpf_object *bpf;
	struct bpf_map *map;
	const char *cause;

	start_listening();
	bpf = bpf_object__open_mem(file->contents.data, file->contents.len, &opts);
	cause = stop_listening(-errno);
	if (!bpf)
		return pr_err(-ENOEXEC,
			      "cannot open the object file '%s' with libbpf %s: %s" HINT "%s",
			      file->path, libbpf_version_string(), cause, advise_on_opening(cause));
	*vec__push(&objects->all) = (struct object){ file->path, bpf };
	bpf_object__for_each_program(prog, bpf) {
		infer_type(prog, file);
		*vec__push(&objects->progs) = prog;
	}
	bpf_object__for_each_map(map, bpf)
		drop_event_type(map);
	return 0;
}

int objects__open(struct objects *objects, const object_files_t *files)
{
	int err = 0;

	*objects = (struct objects){ .verifier_log = xcalloc(VERIFIER_LOG_SIZE, 1) };
	vec__for_each(files, file)
		err = err ?: open_object(objects, file);
	return err;
}

void objects__exit(struct objects *objects)
{
	vec__for_each(&objects->all, object)
		bpf_object__close(object->bpf);
	vec__exit_all(&objects->adopted_fds, close_fd);
	vec__free(&objects->all);
	vec__free(&objects->progs);
	free(take_ptr(objects->verifier_log));
}

struct bpf_program *objects__find_prog(const struct objects *objects, const char *name,
				       struct nearest *nearest)
{
	vec__for_each(&objects->progs, prog) {
		if (streq(bpf_program__name(*prog), name))
			return *prog;
	}
	for (size_t i = 0; nearest && i < objects->progs.nr; i++)
		nearest__offer(nearest, bpf_program__name(objects->progs.items[i]));
	return NULL;
}

int objects__prog_fd(const struct objects *objects, const char *name)
{
	for (size_t i = 0; i < objects->progs.nr; i++) {
		const struct bpf_program *prog = objects->progs.items[i];

		if (streq(bpf_program__name(prog), name))
			return objects->adopted_fds.nr ? objects->adopted_fds.items[i] :
							 bpf_program__fd(prog);
	}
	return -ENOENT;
}

struct bpf_map *objects__find_map(const struct objects *objects, const char *name,
				  struct nearest *nearest, const struct object **owner)
{
	vec__for_each(&objects->all, object) {
		struct bpf_map *map;

		if (owner)
			*owner = object;
		bpf_object__for_each_map(map, object->bpf) {
			struct bpf_map *inner = bpf_map__inner_map(map);

			if (streq(bpf_map__name(map), name))
				return map;
			if (inner && streq(bpf_map__name(inner), name))
				return inner;
			if (nearest)
				nearest__offer(nearest, bpf_map__name(map));
		}
	}
	return NULL;
}

struct bpf_map *objects__find_section(const struct objects *objects,
				      const struct variable *variable)
{
	return bpf_object__find_map_by_name(objects->all.items[variable->object].bpf,
					    variable->section);
}

u32 layers__max_entries(const struct layers *layers, const struct bpf_map *map)
{
	u32 max_entries = bpf_map__max_entries(map);

	layers__for_each(layers, sizes, size) {
		if (streq(size->map, bpf_map__name(map)))
			max_entries = size->max_entries;
	}
	return max_entries;
}

int objects__lack(const struct objects *objects, const char *what, const struct nearest *nearest)
{
	__free char *subject = objects->all.nr == 1 ?
				       xasprintf("'%s' has no", objects->all.items[0].path) :
				       xstrdup("none of the objects has a");

	if (*nearest->best)
		return pr_err(-ENOENT, "%s %s named '%.200s'" HINT "did you mean '%s'?", subject,
			      what, nearest->word, nearest->best);
	return pr_err(-ENOENT, "%s %s named '%.200s'", subject, what, nearest->word);
}

bool map__is_same(const struct bpf_map *a, const struct bpf_map *b)
{
	return !bpf_map__is_internal(a) && streq(bpf_map__name(a), bpf_map__name(b)) &&
	       bpf_map__type(a) == bpf_map__type(b) &&
	       bpf_map__key_size(a) == bpf_map__key_size(b) &&
	       bpf_map__value_size(a) == bpf_map__value_size(b) &&
	       bpf_map__max_entries(a) == bpf_map__max_entries(b) &&
	       bpf_map__map_flags(a) == bpf_map__map_flags(b);
}

static int explain_rejection(const struct objects *objects, const struct object *object, int err)
{
	char *log = text__trim(objects->verifier_log), *tail = log + strlen(log);
	int lines = log__verbosity() ? -1 : VERIFIER_LOG_LINES;

	while (tail > log && (tail[-1] != '\n' || --lines))
		tail--;
	log__print(LOG_ERROR,
		   "the verifier rejects %s in '%s' (%s); its log ends:", complaint.rejected,
		   object->path, strerror(-err));
	for (const char *line; (line = strsep(&tail, "\n"));)
		log__print(LOG_ERROR, tail ? "  %s" : "  %s" HINT "-v shows all of the log", line);
	return -EACCES;
}

/* Returns NULL if nothing on our side is to blame, and so the kernel is. */
static const char *find_way_out(const struct object *object, int err, const char *cause)
{
	struct bpf_map *map;

	if (err == -ENOMEM)
		return "it needs more memory; with --emulate, raise --memory, or lower --map-size";
	if (err == -EMFILE || err == -ENFILE)
		return "raise the limit of open files, with 'ulimit -n'";
	if (strstr(cause, "Kconfig"))
		return "__kconfig variables need config-VERSION in /boot, or with --kernel beside vmlinuz-VERSION";
	bpf_object__for_each_map(map, object->bpf) {
		__free char *name = xasprintf("map '%s'", bpf_map__name(map));

		if (text__after(cause, name) && !bpf_map__max_entries(map))
			return "it has no max_entries; give it some with --map-size NAME=N";
	}
	return NULL;
}

/* The kernel can fail a load for other reasons after the verifier has had its say. */
static bool is_rejection(const struct objects *objects, int err)
{
	struct bpf_program *prog = objects__find_prog(objects, complaint.rejected, NULL);
	const char *log = prog ? bpf_program__log_buf(prog, &(size_t){ 0 }) : NULL;

	return prog && *(log ?: objects->verifier_log) && privilege__has(CAP_BPF) &&
	       err != -EMFILE && err != -ENFILE && err != -ENOMEM && err != -EPERM;
}

int objects__load_one(struct objects *objects, const struct object *object, bool quiet)
{
	int err;

	start_listening();
	err = bpf_object__load(object->bpf);
	snprintf(objects->cause, sizeof(objects->cause), "%s", stop_listening(err));
	snprintf(objects->rejected, sizeof(objects->rejected), "%s",
		 err && is_rejection(objects, err) ? complaint.rejected : "");
	objects->unsupported = err && err != -EPERM && privilege__has(CAP_BPF) &&
			       !find_way_out(object, err, objects->cause);
	if (!err || quiet)
		return err ? -ENOEXEC : 0;
	if (*objects->rejected)
		return explain_rejection(objects, object, err);
	if (err == -EPERM || !privilege__has(CAP_BPF))
		return pr_err(-EPERM,
			      "no permission to load '%s'" HINT
			      "run as root, or add --emulate, which needs no permission",
			      object->path);
	return pr_err(-ENOEXEC, "cannot load '%s': %s" HINT "%s", object->path, objects->cause,
		      find_way_out(object, err, objects->cause) ?: "-v shows libbpf's log");
}

char *prog__why_not_runnable(const struct bpf_program *prog)
{
	enum bpf_attach_type attach = bpf_program__expected_attach_type(prog);
	enum bpf_prog_type type = bpf_program__type(prog);

	if (!prog_type_info__find(type))
		return test_run__why_unsupported(type);
	if (type == BPF_PROG_TYPE_XDP && (attach == BPF_XDP_DEVMAP || attach == BPF_XDP_CPUMAP))
		return xstrdup("the kernel cannot test-run the programs of a devmap or cpumap");
	return NULL;
}

int prog__leave_out(const char *name, bool demanded, const char *reason, struct doubts *doubts)
{
	if (demanded)
		return pr_err(-EOPNOTSUPP,
			      "%s cannot be measured: %s" HINT
			      "'perf-bpf stat -b' measures any program while it is in use",
			      name, reason);
	pr_note("%s is left out: %s", name, reason);
	doubts__add(
		doubts, DOUBT_LEFT_OUT,
		"%s is left out, since %s; 'perf-bpf stat --emulate' counts a program in use, or name the others with --prog",
		name, reason);
	return 0;
}
