// SPDX-License-Identifier: GPL-2.0-only
/* Names the place of a program on a perf event: a tracepoint, a kprobe, a uprobe or a counter. */
#include <bpf/bpf.h>
#include <fcntl.h>
#include <gelf.h>
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "bpf_skel/perf_events.h"
#include "bpf_skel/perf_events.skel.h"
#include "kernel/attach/attachments.h"

DEFINE_CLEANUP(Elf, elf_end)
DEFINE_CLEANUP(struct perf_events_bpf, perf_events_bpf__destroy)

static u64 address_of(Elf *elf, u64 offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	}
	return 0;
}

/* Of a function's names, malloc says more than __libc_malloc. */
static char *function_at(Elf *elf, u64 address)
{
	const char *best = NULL;
	u64 start = 0;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		GElf_Sym symbol;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			const char *name;

			if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_shndx ||
			    address - symbol.st_value >= MAX(symbol.st_size, 1))
				continue;
			name = elf_strptr(elf, header.sh_link, symbol.st_name);
			if (name && (!best || strlen(name) < strlen(best))) {
				best = name;
				start = symbol.st_value;
			}
		}
	}
	if (!best)
		return NULL;
	return address == start ? xstrdup(best) : xasprintf("%s+%#llx", best, address - start);
}

/* The name is as the owner gave it. Where that is unknown, it must not be taken for ours. */
static char *path_for_us(const struct probe_place *place)
{
	const char *in_self = text__after(place->name, "/proc/self/");

	if (!place->pid)
		return xstrdup(in_self || *place->name != '/' ? "" : place->name);
	if (in_self)
		return xasprintf("/proc/%d/%s", place->pid, in_self);
	return xasprintf("/proc/%d/%s/%s", place->pid, *place->name == '/' ? "root" : "cwd",
			 place->name);
}

static char *function_in_file(const struct probe_place *place)
{
	__free char *path = path_for_us(place);
	__cleanup(elf_end_p) Elf *elf = NULL;
	__close int fd = -1;
	struct stat st;

	/* Opening a device that has since taken the file's place could do anything. */
	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	return elf ? function_at(elf, address_of(elf, place->offset)) : NULL;
}

void scan__add_probe(struct scan *scan, u32 prog_id, const struct probe_place *place)
{
	static const char *const kinds[] = {
		[BPF_FD_TYPE_TRACEPOINT] = "tracepoint", [BPF_FD_TYPE_KPROBE] = "kprobe",
		[BPF_FD_TYPE_KRETPROBE] = "kretprobe",	 [BPF_FD_TYPE_UPROBE] = "uprobe",
		[BPF_FD_TYPE_URETPROBE] = "uretprobe",
	};
	const char *kind = place->fd_type < ARRAY_SIZE(kinds) ? kinds[place->fd_type] : NULL;
	__free char *function = NULL;
	__free char *text = NULL;

	if (!kind)
		return;
	if (place->fd_type >= BPF_FD_TYPE_UPROBE) {
		function = function_in_file(place) ?: xasprintf("%#llx", place->offset);
		text = xasprintf("%s:%s", place->name, function);
	} else if (!*place->name) {
		text = scan__kernel_symbol(scan, place->address);
	} else if (place->offset && place->fd_type != BPF_FD_TYPE_TRACEPOINT) {
		text = xasprintf("%s+%#llx", place->name, place->offset);
	}
	attachments__add(scan->attachments, prog_id, kind, PLACE_HOOK, "%s", text ?: place->name);
}

void scan__add_event(struct scan *scan, u32 prog_id, u32 type, u64 config, const char *rate)
{
	static const char *const names[][6] = {
		[PERF_TYPE_HARDWARE] = { "cycles", "instructions", "cache-references",
					 "cache-misses", "branches", "branch-misses" },
		[PERF_TYPE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults",
					 "context-switches", "cpu-migrations", "minor-faults" },
	};

	if (type < ARRAY_SIZE(names) && config < ARRAY_SIZE(names[0]))
		attachments__add(scan->attachments, prog_id, "perf_event", PLACE_HOOK, "%s%s",
				 names[type][config], rate);
	else
		attachments__add(scan->attachments, prog_id, "perf_event", PLACE_HOOK, "%u/%#llx%s",
				 type, config, rate);
}

/* The kernel turns a clock's frequency into a period. Newer ones leave ->freq set. */
static char *rate_of(const struct event_with_prog *event)
{
	u64 hertz = NSEC_PER_SEC / MAX(event->period, 1);

	if (event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK &&
	    hertz && NSEC_PER_SEC / hertz == event->period)
		return xasprintf("/freq=%llu/", hertz);
	return xasprintf("/%s=%llu/", event->freq ? "freq" : "period", event->period);
}

void scan__perf_events(struct scan *scan)
{
	__cleanup(perf_events_bpf__destroy_p) struct perf_events_bpf *skel =
		perf_events_bpf__open();
	struct event_with_prog events[128];
	__close int fd = -1;
	ssize_t len;

	if (!skel)
		return;
	skel->rodata->our_pid = getpid();
	if (perf_events_bpf__load(skel) || perf_events_bpf__attach(skel))
		return;
	fd = bpf_iter_create(bpf_link__fd(skel->links.perf_bpf_events));
	while ((len = read(fd, events, sizeof(events))) > 0 || (len && errno == EAGAIN)) {
		for (ssize_t i = 0; i < len / (ssize_t)sizeof(events[0]); i++) {
			const struct event_with_prog *event = &events[i];
			__free char *rate = rate_of(event);

			scan__add_event(scan, event->prog_id, event->type, event->config, rate);
			if (event->pid)
				attachments__add_holder(scan->attachments, event->prog_id,
							event->pid);
		}
	}
}
