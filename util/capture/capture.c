// SPDX-License-Identifier: GPL-2.0-only
#include "capture/capture.h"

#include <signal.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "capture/probes.h"
#include "capture/recording.h"
#include "capture/suite_writer.h"
#include "kernel/links.h"
#include "kernel/prog_refs.h"
#include "os/loop.h"
#include "os/workload.h"

#define POLL_PERIOD  (5 * NSEC_PER_MSEC)
#define CHECK_PERIOD NSEC_PER_SEC

struct capture {
	const struct capture_config *config;
	struct workload workload;
	struct loop loop;
	struct directory directory;
	struct snapshot snapshot;
	struct packet_probes *probes;
	FILE *packets;
	struct recording recording;
	u64 started_at, lost;

	bool unloaded;
	u64 nr_when_checked;
	int iterator_fd;
};

/* An extension, as libxdp loads programs, has the context of the program that it extends. */
static enum bpf_prog_type context_type(const struct prog *prog)
{
	struct link link = {};

	while (prog->type == BPF_PROG_TYPE_EXT && link__next(&link)) {
		__cleanup(prog__free_p) struct prog *target = NULL;

		if (link.info.prog_id == prog->subject->id &&
		    !prog__new(link__target_prog(&link), &target))
			return target->type;
	}
	return prog->type;
}

/* A replay would run the functions that they replace, as in the dispatcher of libxdp. */
static char *list_extensions(const struct prog *prog)
{
	struct link link = {};
	char *list = NULL;

	while (link__next(&link)) {
		__cleanup(prog__free_p) struct prog *extension = NULL;

		if (link__is_freplace(&link) && link__target_prog(&link) == prog->subject->id &&
		    !prog__new(link.info.prog_id, &extension))
			text__append(&list, ", ", PROG_FMT, PROG_ARGS(extension));
	}
	return list;
}

int capture__check_prog(const struct prog *prog, bool *recordable)
{
	enum bpf_prog_type type = context_type(prog);
	const struct prog_type_info *type_info = prog_type_info__find(type);
	__free char *extensions = list_extensions(prog);

	if (extensions)
		return pr_err(-EBUSY,
			      "other programs replace functions of " PROG_FMT
			      ", and a replay would lack them" HINT "capture one of those: %s",
			      PROG_ARGS(prog), extensions);
	if (!type_info || type_info->input == INPUT_ZEROES)
		return pr_err(-EOPNOTSUPP,
			      PROG_FMT
			      " is of type %s, and takes no packet that could be replayed" HINT
			      "'perf-bpf stat -b' measures any program while it is in use",
			      PROG_ARGS(prog), prog->subject->type);
	*recordable = packet_probes__support(type);
	return 0;
}

void capture__warn_unrecorded(const struct prog *prog, const char *reason, const char *remedy)
{
	pr_warn("the packets of " PROG_FMT
		" cannot be recorded, so its state is saved alone: %s" HINT
		"%s%s--pcap takes the packets from a file, such as one of tcpdump's",
		PROG_ARGS(prog), reason, remedy ?: "", remedy ? "; " : "");
}

/* Without them, the state is still worth saving. */
static void attach_probes(struct capture *capture)
{
	const struct prog *prog = capture->config->prog;
	int err = packet_probes__new(prog, &capture->recording, &capture->probes);

	if (!err)
		loop__watch_input(&capture->loop, packet_probes__fd(capture->probes));
	else if (err == -EACCES || err == -EINVAL)
		capture__warn_unrecorded(
			prog, "the kernel rejects the probes",
			"they need Linux 5.12, and a program whose argument has the type of its context");
	else
		capture__warn_unrecorded(prog, strerror(-err), "-v shows libbpf's log");
}

/* All that is slow comes before the maps are copied, so that the first packet follows at once. */
static int prepare(struct capture *capture)
{
	const struct capture_config *config = capture->config;
	int err = config->command ? workload__prepare(&capture->workload, config->command, NULL) :
				    0;

	/* Past the limit of a file's size, a write shall fail as on a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	capture->recording = (struct recording){
		.type_info = prog_type_info__find(context_type(config->prog)),
		.snaplen = config->snaplen ?: PACKET_MAX_LEN,
		.limit = config->count ?: LONG_MAX,
	};
	if (!capture->recording.type_info)
		return pr_err(-ENOENT, PROG_FMT " has been detached", PROG_ARGS(config->prog));
	err = first_of(err, loop__init(&capture->loop),
		       workload__watch(&capture->workload, &capture->loop),
		       directory__open(&capture->directory, config->directory));
	if (err)
		return err;
	if (config->probes)
		attach_probes(capture);
	if (capture->probes || config->pcap) {
		capture->packets = directory__create(&capture->directory, PACKETS_FILE);
		if (!capture->packets)
			return -EIO;
		recording__start(&capture->recording, capture->packets);
	}
	return snapshot__find(&capture->snapshot, &capture->directory, config->prog->subject->id);
}

static bool has_enough(const struct capture *capture)
{
	return capture->unloaded || packet_probes__reached_limit(capture->probes) ||
	       recording__is_full(&capture->recording);
}

static void check_refs(u32 id, u32 refs, void *ctx)
{
	struct capture *capture = ctx;
	const struct prog *prog = capture->config->prog;

	if (id != prog->subject->id || refs > prog_refs__of_probes(id))
		return;
	pr_note(PROG_FMT " has been unloaded", PROG_ARGS(prog));
	capture->unloaded = true;
}

/* A program that has run since the last check is still attached. */
static void check_if_unloaded(struct capture *capture)
{
	if (capture->nr_when_checked == capture->recording.nr)
		prog_refs__for_each(&capture->iterator_fd, check_refs, capture);
	capture->nr_when_checked = capture->recording.nr;
}

static int wait_for_end(struct capture *capture)
{
	const struct capture_config *config = capture->config;
	struct loop *loop = &capture->loop;

	if (config->timeout_ms)
		loop->deadline.next = capture->started_at + config->timeout_ms * NSEC_PER_MSEC;
	if (capture->probes) {
		loop->poll = loop__every(POLL_PERIOD, capture->started_at);
		loop->interval = loop__every(CHECK_PERIOD, capture->started_at);
	}
	for (;;) {
		int event = loop__wait(loop);

		if (event < 0 || event == LOOP_SIGNAL || event == LOOP_EXITED ||
		    event == LOOP_DEADLINE)
			return MIN(event, 0);
		if (!capture->probes)
			continue;
		packet_probes__poll(capture->probes);
		if (event == LOOP_INTERVAL)
			check_if_unloaded(capture);
		if (directory__check(&capture->directory, capture->packets))
			return -EIO;
		if (has_enough(capture))
			return 0;
	}
}

static int read_pcap(struct capture *capture)
{
	__cleanup(doubts__exit) struct doubts doubts = {};
	int err = pcap__read(capture->config->pcap, recording__add_packet, &capture->recording,
			     &doubts);

	vec__for_each(&doubts.all, doubt)
		snapshot__doubt(&capture->snapshot, "%s", doubt->text);
	return err;
}

static int record(struct capture *capture, struct capture_result *result)
{
	const struct capture_config *config = capture->config;
	int err = 0;

	capture->started_at = clock__now();
	if (capture->probes)
		packet_probes__start(capture->probes);
	if (config->command)
		err = workload__start(&capture->workload);
	else if (capture->probes)
		pr_note("capturing the packets of " PROG_FMT "; Ctrl-C ends it",
			PROG_ARGS(config->prog));
	if (!err && (config->command || capture->probes))
		err = wait_for_end(capture);
	if (err)
		return err;
	if (capture->probes) {
		capture->lost = packet_probes__stop(capture->probes);
		packet_probes__free(take_ptr(capture->probes));
	}
	if (workload__poll(&capture->workload))
		result->status = capture->workload.status;
	workload__stop(&capture->workload, loop__signal_for_child(&capture->loop));
	return config->pcap ? read_pcap(capture) : 0;
}

static int finish_packets(struct capture *capture)
{
	const struct capture_config *config = capture->config;

	if (!capture->packets)
		return 0;
	if (!capture->recording.nr && config->pcap)
		return pr_err(-ENODATA, "the capture '%s' has no packets, so nothing is saved",
			      config->pcap);
	if (!capture->recording.nr)
		return pr_err(
			-ENODATA,
			"no packet has entered " PROG_FMT ", so nothing is saved" HINT
			"probes do not see a program that is tail-called; capture the first of its chain",
			PROG_ARGS(config->prog));
	if (recording__is_full(&capture->recording))
		pr_note("the capture ends at %lu MiB of packets, since bench takes no more",
			PACKETS_MAX_SIZE / MIB);
	return directory__finish(&capture->directory, take_ptr(capture->packets));
}

static void doubt_packets(struct capture *capture)
{
	const struct recording *recording = &capture->recording;
	struct snapshot *snapshot = &capture->snapshot;

	if (capture->config->pcap)
		snapshot__doubt(snapshot,
				"the packets come from a file, and may not be those that the "
				"program saw; their contexts and verdicts are not known");
	else if (!recording->nr)
		snapshot__doubt(snapshot,
				"no packets were captured, so the scenario has the default one");
	if (capture->lost)
		snapshot__doubt(snapshot,
				"%llu of %llu packets were lost, because they came too fast",
				capture->lost, capture->lost + recording->nr);
	if (recording->cut)
		pr_warn("%llu of the %llu packets are not whole, which is a doubt in each replay",
			recording->cut, recording->nr);
	if (recording->without_ethernet)
		snapshot__doubt(
			snapshot,
			"%llu packets had no Ethernet header, and a replay shows the program one",
			recording->without_ethernet);
}

static int save(struct capture *capture, struct capture_result *result)
{
	const struct recording *recording = &capture->recording;
	struct suite_writer writer = {
		.snapshot = &capture->snapshot,
		.packets = recording->nr ? PACKETS_FILE : NULL,
		.clock = recording->first_time ?: capture->started_at,
		.cpu = recording__busiest_cpu(recording),
	};
	int err;

	doubt_packets(capture);
	if (result->status)
		snapshot__doubt(
			&capture->snapshot,
			"the command failed with status %d, so its traffic may not be whole",
			result->status);
	err = suite_writer__write(&writer);
	capture->directory.kept = !err;
	result->nr_packets = recording->nr;
	result->verdicts = recording->verdicts;
	result->nr_maps = writer.nr_maps;
	result->nr_entries = writer.nr_entries;
	result->nr_variables = writer.nr_variables;
	return err;
}

static void capture__exit(struct capture *capture)
{
	if (capture->probes)
		packet_probes__free(capture->probes);
	if (capture->packets)
		fclose(capture->packets);
	if (capture->iterator_fd > 0)
		close(capture->iterator_fd);
	recording__exit(&capture->recording);
	snapshot__exit(&capture->snapshot);
	directory__close(&capture->directory);
	loop__exit(&capture->loop);
	workload__exit(&capture->workload);
}

int capture__run(const struct capture_config *config, struct capture_result *result)
{
	__cleanup(capture__exit) struct capture capture = {
		.config = config,
		.snapshot.skipped = &config->skipped,
	};

	*result = (struct capture_result){};
	return first_of(prepare(&capture), snapshot__copy(&capture.snapshot),
			record(&capture, result), finish_packets(&capture), save(&capture, result));
}
