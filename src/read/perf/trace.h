/**
 * A perf.data that has tracepoints, as a source of events.
 *
 * Opening walks it once in the order of the file, for its *outline*: what a scan must know before
 * it gets there. A scan is one lane, which decodes the records that `order.h` has merged.
 */
#pragma once

#include "codec/tracepoint.h"
#include "model/source.h"
#include "read/perf/sample.h"

enum {
	TML_PERF_NO_CLASS = -1
};

/** The classes that stand for records other than samples. They follow those of tracepoints. */
enum tml_perf_followed {
	TML_PERF_SWITCH_IN,
	TML_PERF_SWITCH_OUT,
	TML_PERF_EXIT,
	TML_PERF_FOLLOWED_COUNT,
};

/** The members of every class's TML_SCOPE_SPECIFIC_CONTEXT. */
enum {
	TML_PERF_CONTEXT_PID,
	TML_PERF_CONTEXT_PROCNAME
};

/** A hole's mark, and its turn among the events of the same time: before them if it is 0. */
struct tml_perf_mark {
	struct tml_event event;
	unsigned turn;
};

/** What the samples of one of the header's events are. */
struct tml_perf_kind {
	int32_t class_id; /**< Or TML_PERF_NO_CLASS. */
	struct tml_perf_layout layout;
};

struct tml_perf_outline {
	struct tml_bounds bounds;
	TML_VEC(struct tml_loss) losses;
	TML_VEC(struct tml_perf_mark) marks; /**< In order. */
	/** If perf ran in a PID namespace: from its TIDs to those of the kernel's tracepoints. */
	struct tml_map outer_tids;
	bool may_have_copies; /**< Of events. See lane.c. */
	/** It has no damage, and no event shares its time with the one before it on its CPU. */
	bool is_plain;
	struct tml_arena causes; /**< Of the losses. */
};

struct tml_perf_trace {
	struct tml_source source;
	struct tml_content content;
	struct tml_perf_header header;
	struct tml_recording recording;
	struct tml_property properties[5];
	bool follows_threads; /**< Only some, rather than whole CPUs. */

	TML_VEC(struct tml_event_class) classes;
	TML_VEC(struct tml_tracepoint) tracepoints; /**< By class. */
	struct tml_perf_kind *kinds;		    /**< By the header's index. */
	uint32_t first_followed; /**< The class of TML_PERF_SWITCH_IN, or 0 if there is none. */

	bool repeats_a_tracepoint;

	struct tml_perf_outline outline;
	struct tml_arena arena;
};

/** The `open_events` of the format. @p ret is NULL if the file has only samples. */
struct tml_error *tml_perf_trace_open(struct tml_content *content,
				      const struct tml_options *options, struct tml_source **ret);

// classes.c

/** Whether the samples of @p event are all the hits of a tracepoint, with their times and fields.
 */
bool tml_perf_event_is_traced(const struct tml_perf_event *event);

/** Makes the classes, from the header's `tracing_data`. */
struct tml_error *tml_perf_trace_add_classes(struct tml_perf_trace *trace);

// hit.c

enum {
	TML_PERF_FOLLOWED_SIZE = 16,
};

/** A record of the kernel's, with its class if it is an event. */
struct tml_perf_hit {
	struct tml_event event; /**< With no values. */
	uint32_t pid, tid; /**< As perf saw them: -1 late in an exit, 0 outside its namespace. */
	struct tml_text
		raw; /**< It fits the class's tracepoint. It lies in the record, or below. */
	char followed[TML_PERF_FOLLOWED_SIZE];
};

/** For a loss or a switch, it also sets the time and the CPU. */
struct tml_error *tml_perf_hit_parse(const struct tml_perf_trace *trace,
				     const struct tml_perf_record *record,
				     struct tml_perf_stamp stamp, struct tml_perf_hit *ret);

/** The TID that the tracepoint itself noted, which is never -1 for want of a process. */
static inline uint32_t tml_perf_hit_tid(const struct tml_perf_hit *hit)
{
	return tml_le32(hit->raw.data + 4);
}

/** What tracepoints call the thread that perf knows as @p tid. -1 if that is not known. */
static inline uint32_t tml_perf_outer_tid(const struct tml_perf_trace *trace, uint32_t tid)
{
	return trace->outline.outer_tids.count
		       ? (uint32_t)tml_map_get(&trace->outline.outer_tids, tid) - 1
		       : tid;
}

// outline.c

/** Damage is no error here: it is noted as a loss, and left for a scan to meet. */
struct tml_error *tml_perf_trace_outline(struct tml_perf_trace *trace,
					 const struct tml_options *options);

void tml_perf_outline_deinit(struct tml_perf_outline *outline);

// lane.c

struct tml_error *tml_perf_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				      struct tml_lanes **ret);
