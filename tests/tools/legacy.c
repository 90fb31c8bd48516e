// SPDX-License-Identifier: GPL-2.0-only
/*
 * legacy OBJECT: loads an XDP program and its one map without libbpf's loader, as Aya does. The map
 * gets no types, and maps 0 to XDP_DROP. It then attaches the program to the loopback device, binds
 * UDP port 53, says so, and waits. For guests.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fcntl.h>
#include <gelf.h>
#include <netinet/in.h>

#include "tool.h"

#define LOOPBACK 1

static Elf_Data *section(Elf *elf, const char *name)
{
	Elf_Scn *found = NULL;
	size_t names;

	elf_getshdrstrndx(elf, &names);
	while ((found = elf_nextscn(elf, found))) {
		if (!strcmp(elf_strptr(elf, names, elf64_getshdr(found)->sh_name), name))
			return elf_getdata(found, NULL);
	}
	errx(1, "there is no section %s", name);
}

/* The compiler leaves the sizes of the sections to the loader. */
static int load_btf(Elf *elf, const char **map_name)
{
	Elf_Data *raw = section(elf, ".BTF");
	struct btf *btf = btf__new(raw->d_buf, raw->d_size);

	for (__u32 id = 1; id < btf__type_cnt(btf); id++) {
		struct btf_type *type = (struct btf_type *)btf__type_by_id(btf, id);
		const char *name = btf__name_by_offset(btf, type->name_off);

		if (btf_is_datasec(type))
			type->size = section(elf, name)->d_size;
		if (btf_is_datasec(type) && !strcmp(name, "maps"))
			*map_name = btf__name_by_offset(
				btf, btf__type_by_id(btf, btf_var_secinfos(type)->type)->name_off);
	}
	must(btf__load_into_kernel(btf));
	return btf__fd(btf);
}

/* In .BTF.ext, the size of a record, a section's name and a count come before the records. */
static void *records(__u32 *ext, int field, __u32 *size, __u32 *count)
{
	__u32 *table = ext + (ext[1] + ext[field]) / sizeof(*ext);

	*size = table[0];
	*count = table[2];
	for (__u32 i = 0; i < *count; i++)
		table[3 + i * *size / sizeof(*ext)] /= sizeof(struct bpf_insn);
	return table + 3;
}

static int load(Elf *elf)
{
	const __u32 *definition = section(elf, "maps")->d_buf;
	const Elf64_Rel *use = section(elf, ".relxdp")->d_buf;
	__u32 *ext = section(elf, ".BTF.ext")->d_buf;
	Elf_Data *code = section(elf, "xdp");
	struct bpf_insn *insns = code->d_buf, *reference = insns + use->r_offset / sizeof(*insns);
	const char *name = NULL;
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .prog_btf_fd = load_btf(elf, &name));
	int map = must(bpf_map_create(definition[0], name, definition[1], definition[2],
				      definition[3], NULL));

	must(bpf_map_update_elem(map, &(__u32){ 0 }, &(__u32){ XDP_DROP }, BPF_ANY));
	reference->src_reg = BPF_PSEUDO_MAP_FD;
	reference->imm = map;
	opts.func_info = records(ext, 2, &opts.func_info_rec_size, &opts.func_info_cnt);
	opts.line_info = records(ext, 4, &opts.line_info_rec_size, &opts.line_info_cnt);
	return must(bpf_prog_load(BPF_PROG_TYPE_XDP, "firewall", "GPL", insns,
				  code->d_size / sizeof(*insns), &opts));
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(53) };
	int prog;

	if (argc != 2)
		errx(2, "usage: legacy OBJECT");
	elf_version(EV_CURRENT);
	prog = load(elf_begin(must(open(argv[1], O_RDONLY)), ELF_C_READ, NULL));
	must(bpf_link_create(prog, LOOPBACK, BPF_XDP, NULL));
	must(bind(must(socket(AF_INET, SOCK_DGRAM, 0)), (struct sockaddr *)&address,
		  sizeof(address)));
	puts("Waiting for Ctrl-C...");
	return pause();
}
