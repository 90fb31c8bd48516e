/* SPDX-License-Identifier: GPL-2.0-only */
/* Connects a gate to the reports of measure(). */
#ifndef SESSION_GATE_SINK_H
#define SESSION_GATE_SINK_H

#include "results/collector.h"
#include "results/gate.h"
#include "session/measure.h"

/* A zeroed one has no gate. */
struct gate_sink {
	struct gate gate;
	struct results results;
	struct collector collector;
};

/* Adds a sink to @sinks if @config asks for one, and may adjust @measure. Fails as gate__init(). */
int gate_sink__open(struct gate_sink *sink, const struct gate_config *config, bool no_table,
		    struct measure_config *measure, struct sink **sinks);
void gate_sink__exit(struct gate_sink *sink);

/* Under --emulate: ->results is what the guests have sent, which may not be the measurement's. */
void gate_sink__check_received(struct gate_sink *sink);

/* For the results of one kernel, on which the command has failed. */
void results__doubt_command(struct results *results);

/* After a measurement that has not failed: gate__judge() on what it has reported. */
int gate_sink__judge(struct gate_sink *sink, bool command_failed);

#endif
