// SPDX-License-Identifier: GPL-2.0-only
#include "bench/loader/loader.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <net/if.h>

#include "base/log.h"
#include "base/text.h"
#include "bench/loader/findings.h"
#include "target/progs.h"
#include "vm/supervisor.h"

#define OUTLINE	 "outline"
#define SELECTED "selected" /* a name on each line */

enum {
	ARG_READY = SUPERVISOR_NR_ARGS + 1,
	ARG_SELECTORS, /* "" if no outline is wanted */
	ARG_COMMAND,
};

#define NO_SELECTORS "-"

static int send_selected(const char *lists)
{
	__cleanup(selectors__exit) struct selectors selectors = {};
	__cleanup(progs__exit) struct progs progs = {};
	__free char *names = NULL;
	int err = selectors__parse(&selectors, lists) ?: progs__init(&progs, &selectors);

	vec__for_each(&progs.all, prog)
		text__append(&names, "\n", "%s", (*prog)->subject->name);
	if (names)
		supervisor__send_result(SELECTED, &(struct blob){ names, .len = strlen(names) });
	return err;
}

static int send_outline(void)
{
	__cleanup(findings__exit) struct findings findings = {};
	__cleanup(blob__exit) struct blob outline = {};
	int err = findings__collect(&findings);

	if (err)
		return err;
	outline = outline__write(&findings);
	supervisor__send_result(OUTLINE, &outline);
	return 0;
}

static void detach_link(u32 id)
{
	__close int fd = bpf_link_get_fd_by_id(id);
	struct bpf_link_info info = {};

	if (!bpf_obj_get_info_by_fd(fd, &info, &(u32){ sizeof(info) }) &&
	    info.type == BPF_LINK_TYPE_XDP)
		bpf_link_detach(fd);
}

/*
 * The kernel calls the XDP programs that are attached by a shorter way than others, such as the empty
 * one whose cost is taken off theirs. All programs stay loaded, by fds that are never closed.
 */
static void detach_xdp(void)
{
	struct if_nameindex *devices = if_nameindex();

	for (u32 id = 0; !prog__next_id(&id);)
		prog__open(id);
	for (u32 id = 0; !bpf_link_get_next_id(id, &id);)
		detach_link(id);
	for (struct if_nameindex *device = devices; device && device->if_index; device++) {
		bpf_xdp_detach((int)device->if_index, XDP_FLAGS_SKB_MODE, NULL);
		bpf_xdp_detach((int)device->if_index, XDP_FLAGS_DRV_MODE, NULL);
	}
	if (devices)
		if_freenameindex(devices);
}

int loader__run(char **argv, bool has_suite)
{
	const char *lists = argv[ARG_SELECTORS];
	int err = supervisor__run_first(argv, argv + ARG_COMMAND, argv[ARG_READY]);

	if (!err && has_suite)
		detach_xdp();
	if (err || has_suite || !*lists)
		return err;
	return first_of(send_outline(), streq(lists, NO_SELECTORS) ? 0 : send_selected(lists));
}

static void make_words(struct loader_config *loader)
{
	str_list_t *words = &loader->emulate.argv;

	words->nr = 0;
	*vec__push(words) = LOADER_NAME;
	*vec__push(words) = loader->ready ?: "";
	*vec__push(words) = loader->selectors ?: "";
	for (char **word = loader->command; *word; word++)
		*vec__push(words) = *word;
}

int loader__rehearse(struct loader_config *loader, const struct vm_config *vm)
{
	struct vm_command *guest = &loader->guest;
	int err;

	loader->emulate.vm = *vm;
	loader->emulate.vm.memory = vm->memory ?: COMMAND_MEMORY;
	if (loader->rehearsed_kernel && streq(loader->rehearsed_kernel, vm->kernel ?: ""))
		return 0;
	free(take(loader->rehearsed_kernel, xstrdup(vm->kernel ?: "")));
	vm_command__exit(guest);
	make_words(loader);
	*guest = (struct vm_command){
		.config = &loader->emulate,
		.command = loader->command,
		.silence_hint =
			"if the command keeps running, give --ready with text that it prints; otherwise raise --guest-timeout",
	};
	err = vm_command__rehearse(guest);
	if (err || (!guest->broken && !guest->status))
		return err;
	/* A rehearsal is silent, so it takes another run to show why. */
	return vm_command__perform(guest, NULL) ?:
		       pr_err(-EIO, "the command has failed in one of two runs");
}

int loader__find_progs(struct loader_config *loader, const struct vm_config *vm,
		       const str_list_t *lists, struct suite *suite, name_list_t *selected)
{
	struct blob *outline, *names;
	int err;

	vec__for_each(lists, list)
		text__append(&loader->selectors, ",", "%s", *list);
	loader->selectors = loader->selectors ?: xstrdup(NO_SELECTORS);
	err = loader__rehearse(loader, vm);
	if (err)
		return err;
	outline = vm_command__file(&loader->guest, OUTLINE);
	if (!outline)
		return pr_err(-ENODATA, "the guest has not told what the command loads");
	*vec__push(&suite->objects) = (struct object_file){
		.path = xstrdup(loader->command[0]),
		.contents = take(*outline, (struct blob){}),
	};
	suite->is_outline = true;

	names = vm_command__file(&loader->guest, SELECTED);
	for (char *rest = names ? names->data : NULL; rest;)
		*vec__push(selected) = xstrdup(strsep(&rest, "\n"));
	return 0;
}

static int refuse(const char *what, const char *name)
{
	return pr_err(-EINVAL,
		      "%s %s cannot be set after the command has loaded its programs" HINT
		      "leave that to the command, or name the object file",
		      what, name);
}

static int check_state(const struct state *state, bool of_scenario)
{
	if (state->sizes.nr)
		return refuse("the size of", state->sizes.items[0].map);
	vec__for_each(&state->variables, variable) {
		if (variable->constant)
			return refuse("a constant in", variable->section);
	}
	vec__for_each(&state->maps, entries) {
		if ((*entries)->fixed && of_scenario)
			return refuse("a scenario's own entries of", (*entries)->map);
	}
	return 0;
}

int loader__check_suite(const struct suite *suite)
{
	int err = check_state(&suite->common, false) ?: check_state(&suite->options, false);

	vec__for_each(&suite->scenarios, scenario) {
		if (!err && scenario->has_clock)
			err = refuse("the", "clock");
		err = err ?: check_state(&scenario->state, scenario->name);
	}
	return err;
}

void loader_config__exit(struct loader_config *loader)
{
	vm_command__exit(&loader->guest);
	emulate_config__exit(&loader->emulate);
	free(take_ptr(loader->selectors));
	free(take_ptr(loader->rehearsed_kernel));
}
