// SPDX-License-Identifier: GPL-2.0-only
#include "bench/load/insn_editor.h"

#include "kernel/insn.h"

#define LINE_SHIFT 10 /* in line_col */

static bool has_target_in_imm(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP32 | BPF_JA) || insn__is_bpf_call(insn) ||
	       insn__loads(insn, BPF_PSEUDO_FUNC);
}

/* Returns the index that an instruction points to; -ENOENT if none, or -EOPNOTSUPP. */
static s64 target_of(const struct insn_editor *editor, size_t index)
{
	const struct bpf_insn *insn = &editor->insns[index];
	s64 target = (s64)index + 1 + (has_target_in_imm(insn) ? insn->imm : insn->off);

	if (!has_target_in_imm(insn) && !insn__is_jump(insn))
		return -ENOENT;
	/* An indirect jump has its targets in a map. */
	if (insn->code == (BPF_JMP | BPF_JA | BPF_X) || target < 0 || target >= (s64)editor->nr)
		return -EOPNOTSUPP;
	return target;
}

void insn_editor__init(struct insn_editor *editor, struct bpf_program *prog,
		       struct bpf_prog_load_opts *opts)
{
	*editor = (struct insn_editor){ prog, opts, bpf_program__insns(prog),
					.nr = bpf_program__insn_cnt(prog) };
	editor->positions = xcalloc(editor->nr, sizeof(u32));
	editor->is_target = xcalloc(editor->nr, sizeof(bool));
	for (size_t i = 0; i < editor->nr; i++) {
		if (target_of(editor, i) >= 0)
			editor->is_target[target_of(editor, i)] = true;
	}
}

static bool writes(const struct bpf_insn *insn, int reg)
{
	u8 class = BPF_CLASS(insn->code);

	if (class == BPF_JMP || class == BPF_JMP32)
		return BPF_OP(insn->code) == BPF_CALL && reg < BPF_REG_6;
	if (class == BPF_ST || class == BPF_STX)
		return BPF_MODE(insn->code) == BPF_ATOMIC &&
		       (insn->src_reg == reg || insn->dst_reg == reg);
	return insn->code && insn->dst_reg == reg;
}

/* A register that calls preserve is often set only once. */
static const struct bpf_insn *only_setter(const struct insn_editor *editor, int reg)
{
	const struct bpf_insn *found = NULL;

	for (size_t i = 0; reg >= BPF_REG_6 && i < editor->nr; i++) {
		if (!writes(&editor->insns[i], reg))
			continue;
		if (found)
			return NULL;
		found = &editor->insns[i];
	}
	return found;
}

const struct bpf_insn *insn_editor__find_setter(const struct insn_editor *editor, size_t index,
						int reg)
{
	while (index && !editor->is_target[index]) {
		const struct bpf_insn *insn = &editor->insns[--index];

		if (!writes(insn, reg))
			continue;
		if (insn->code != (BPF_ALU64 | BPF_MOV | BPF_X) || insn->off)
			return insn;
		reg = insn->src_reg;
	}
	return only_setter(editor, reg);
}

static void copy_up_to(struct insn_editor *editor, size_t end)
{
	for (; editor->copied < end; editor->copied++) {
		editor->positions[editor->copied] = editor->out.nr;
		*vec__push(&editor->out) = editor->insns[editor->copied];
	}
}

void insn_editor__insert_after(struct insn_editor *editor, size_t index,
			       const struct bpf_insn *insns, size_t nr)
{
	copy_up_to(editor, index + 1);
	for (size_t i = 0; i < nr; i++)
		*vec__push(&editor->out) = insns[i];
}

const struct bpf_line_info *insn_editor__line_at(const struct insn_editor *editor, size_t index)
{
	const struct bpf_line_info *lines = editor->opts->line_info, *found = NULL;

	if (editor->opts->line_info_rec_size != sizeof(*lines))
		return NULL;
	for (u32 i = 0; i < editor->opts->line_info_cnt && lines[i].insn_off <= index; i++)
		found = &lines[i];
	return found;
}

static int move_target(struct insn_editor *editor, size_t index)
{
	struct bpf_insn *insn = &editor->out.items[editor->positions[index]];
	s64 target = target_of(editor, index), distance;

	if (target < 0)
		return target == -ENOENT ? 0 : (int)target;
	distance = (s64)editor->positions[target] - editor->positions[index] - 1;
	if (has_target_in_imm(insn))
		insn->imm = (int)distance;
	else if (distance == (__s16)distance)
		insn->off = (__s16)distance;
	else
		return -ERANGE;
	return 0;
}

static int move_funcs(struct insn_editor *editor)
{
	const struct bpf_func_info *funcs = editor->opts->func_info;

	for (u32 i = 0; i < editor->opts->func_info_cnt; i++) {
		if (editor->opts->func_info_rec_size != sizeof(*funcs) ||
		    funcs[i].insn_off >= editor->nr)
			return -EOPNOTSUPP;
		*vec__push(&editor->funcs) = (struct bpf_func_info){
			editor->positions[funcs[i].insn_off], funcs[i].type_id
		};
	}
	editor->opts->func_info = editor->funcs.items;
	return 0;
}

static void add_line(struct insn_editor *editor, struct bpf_line_info line, u32 position)
{
	line.insn_off = position;
	*vec__push(&editor->lines) = line;
}

static int move_lines(struct insn_editor *editor, u32 line_number)
{
	const struct bpf_line_info *next = editor->opts->line_info, *current = NULL;
	u32 left = editor->opts->line_info_cnt;

	if (left && editor->opts->line_info_rec_size != sizeof(*next))
		return -EOPNOTSUPP;
	for (size_t i = 0; i < editor->nr; i++) {
		bool starts = left && next->insn_off == i;
		bool follows_insertion = i && editor->positions[i] != editor->positions[i - 1] + 1;

		if (current && follows_insertion) {
			struct bpf_line_info inserted = *current;

			inserted.line_col = line_number << LINE_SHIFT;
			add_line(editor, inserted, editor->positions[i - 1] + 1);
		}
		if (starts) {
			current = next++;
			left--;
		}
		if (current && (starts || follows_insertion))
			add_line(editor, *current, editor->positions[i]);
	}
	editor->opts->line_info = editor->lines.items;
	editor->opts->line_info_cnt = editor->lines.nr;
	return 0;
}

int insn_editor__finish(struct insn_editor *editor, u32 line_number)
{
	int err = 0;

	if (!editor->out.nr)
		return 0;
	copy_up_to(editor, editor->nr);
	for (size_t i = 0; i < editor->nr && !err; i++)
		err = move_target(editor, i);
	return first_of(err, move_funcs(editor), move_lines(editor, line_number),
			bpf_program__set_insns(editor->prog, editor->out.items, editor->out.nr));
}

void insn_editor__exit(struct insn_editor *editor)
{
	vec__free(&editor->out);
	vec__free(&editor->funcs);
	vec__free(&editor->lines);
	free(take_ptr(editor->positions));
	free(take_ptr(editor->is_target));
}
