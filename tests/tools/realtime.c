// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: realtime OBJECT PROGRAM FRAME [SETUP | MAP=KEY=VALUE]...
 *
 * Prints a program's verdict, the nanoseconds of a run, and those of an empty program, which they
 * include. Each is the least of many short rounds of the kernel's own repeat loop. That loop does not
 * put a packet back, so a program that changes it again in each run gets a system call for each.
 *
 * A SETUP is a program that is run first. Keys and values are hexadecimal bytes, or a program's name.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <math.h>
#include <time.h>

#include "tool.h"

#define ROUND_NS      200000
#define XDP_ROUND_NS  2000000 /* the kernel sleeps before and after it */
#define SINGLE_RUNS   200
#define SECONDS	      0.15
#define EMPTY_SECONDS 0.02

static char frame[1500], out[2 * sizeof(frame)], bytes[2][256];
static size_t frame_len;
static double round_ns = ROUND_NS;

static double cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static struct bpf_test_run_opts run(int fd, int repeat)
{
	LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = frame, .data_size_in = frame_len,
		    .data_out = out, .data_size_out = sizeof(out), .repeat = repeat);

	must(bpf_prog_test_run_opts(fd, &opts));
	return opts;
}

static double least_time(int fd, bool singly, double seconds)
{
	double least = INFINITY, end = cpu_seconds() + seconds;

	for (int repeat = 100; cpu_seconds() < end; repeat = (int)(round_ns / (least + 1)) + 100) {
		double sum = 0;

		for (int i = 0; singly && i < SINGLE_RUNS; i++)
			sum += run(fd, 1).duration;
		/* The kernel rounds its mean down. */
		least = fmin(least, singly ? sum / SINGLE_RUNS : run(fd, repeat).duration + 0.5);
	}
	return least;
}

static void from_hex(char *to, const char *text)
{
	for (size_t len = 0; text[0] && text[1] && len < sizeof(bytes[0]); text += 2)
		to[len++] = (char)strtol((char[]){ text[0], text[1], 0 }, NULL, 16);
}

static int prog_fd(const struct bpf_object *object, const char *name)
{
	const struct bpf_program *prog = bpf_object__find_program_by_name(object, name);

	return prog ? bpf_program__fd(prog) : -1;
}

static void prepare(const struct bpf_object *object, char *step)
{
	const char *name = strsep(&step, "="), *key = strsep(&step, "=");
	int fd;

	if (!key) {
		run(must(prog_fd(object, name)), 1);
		return;
	}
	from_hex(bytes[0], key);
	from_hex(bytes[1], step);
	fd = prog_fd(object, step);
	must(bpf_map_update_elem(must(bpf_object__find_map_fd_by_name(object, name)), bytes[0],
				 fd < 0 ? (void *)bytes[1] : &fd, BPF_ANY));
}

static int load_empty(enum bpf_prog_type type)
{
	static const struct bpf_insn insns[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						 { .code = BPF_JMP | BPF_EXIT } };

	return must(bpf_prog_load(type, NULL, "GPL", insns, ARRAY_SIZE(insns), NULL));
}

/* Whether a run on what the @first has left does the same again. */
static bool repeats(int fd, const struct bpf_test_run_opts *first)
{
	char once[sizeof(out)];
	struct bpf_test_run_opts twice;

	memcpy(once, out, sizeof(out));
	twice = run(fd, 2);
	return first->data_size_out == frame_len && twice.data_size_out == frame_len &&
	       twice.retval == first->retval && !memcmp(once, out, frame_len);
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 3 ? bpf_object__open(argv[1]) : NULL;
	FILE *file = object ? fopen(argv[3], "re") : NULL;
	struct bpf_test_run_opts first;
	enum bpf_prog_type type;
	struct bpf_map *map;
	double time, empty_time;
	int fd;

	if (!file)
		errx(2, "usage: realtime OBJECT PROGRAM FRAME [SETUP | MAP=KEY=VALUE]...");
	frame_len = fread(frame, 1, sizeof(frame), file);
	fclose(file);
	bpf_object__for_each_map(map, object)
		bpf_map__set_pin_path(map, NULL);
	must(bpf_object__load(object));
	for (int i = 4; i < argc; i++)
		prepare(object, argv[i]);

	fd = must(prog_fd(object, argv[2]));
	type = bpf_program__type(bpf_object__find_program_by_name(object, argv[2]));
	empty_time = least_time(load_empty(BPF_PROG_TYPE_SCHED_CLS), false, EMPTY_SECONDS);
	first = run(fd, 1);
	if (type == BPF_PROG_TYPE_XDP)
		round_ns = XDP_ROUND_NS;
	if (repeats(fd, &first))
		time = least_time(fd, false, SECONDS) + empty_time -
		       least_time(load_empty(type), false, EMPTY_SECONDS);
	else
		time = least_time(fd, true, SECONDS) + empty_time -
		       least_time(load_empty(type), true, SECONDS);
	printf("%u %.1f %.1f\n", first.retval, time, empty_time);
	return 0;
}
