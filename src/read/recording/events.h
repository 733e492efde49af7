/** The events and fields of docs/formats/recording.md, each found once by its name. */
#pragma once

#include "model/source.h"

/** How every message about a recording that breaks its contract ends. */
#define TML_RECORDING_REMEDY "copy the recording again, or record anew"

enum tml_recorded_kind {
	TML_RECORDED_OTHER,
	TML_RECORDED_SAMPLE,
	TML_RECORDED_SCHED_IN,
	TML_RECORDED_SCHED_RUNNING,
	TML_RECORDED_SCHED_OUT,
	TML_RECORDED_FORK,
	TML_RECORDED_EXEC,
	TML_RECORDED_EXIT,
	TML_RECORDED_NAME,
	TML_RECORDED_MAPPING,
	TML_RECORDED_KERNEL_SYMBOL,
	TML_RECORDED_JIT_SYMBOL,
	TML_RECORDED_ENERGY,
	TML_RECORDED_THROTTLE,
	TML_RECORDED_COUNTER_GAP,
	TML_RECORDED_SAMPLE_GAP,
	TML_RECORDED_HIDDEN,
	TML_RECORDED_END,
};

enum tml_recorded_field {
	TML_FIELD_UNUSED,
	// Integers.
	TML_FIELD_PID,
	TML_FIELD_TID,
	TML_FIELD_PARENT_PID,
	TML_FIELD_OLD_TID,
	TML_FIELD_CPU_NS,
	TML_FIELD_PREEMPTED,
	TML_FIELD_START,
	TML_FIELD_SIZE,
	TML_FIELD_OFFSET,
	TML_FIELD_DURATION_NS,
	TML_FIELD_MISSED_NS,
	TML_FIELD_ENERGY_UJ,
	TML_FIELD_REGISTER_MASK,
	// Texts.
	TML_FIELD_NAME,
	TML_FIELD_MODULE,
	TML_FIELD_BUILD_ID,
	// Arrays of integers.
	TML_FIELD_KERNEL_STACK,
	TML_FIELD_USER_STACK,
	TML_FIELD_REGISTERS,
	TML_FIELD_STACK_COPY,
	// Integers again: one for each counter.
	TML_FIELD_FIRST_COUNT,
};

struct tml_recorded_class;

/** Set the first group and zero the rest. */
struct tml_recorded_events {
	const struct tml_source *source;
	const struct tml_recording *recording;
	size_t counter_count;

	struct tml_selection *selections; /**< By class. */
	struct tml_recorded_class *classes;
	/** Those of the latest event, by field. An optional one that it lacks is 0 or empty. */
	const union tml_value **fields;
	struct tml_arena arena;
};

/** A class that lacks a field of the contract is TML_ERROR_FORMAT. */
struct tml_error *tml_recorded_events_bind(struct tml_recorded_events *self);

/** Sets the `fields` that the kind of @p event has. It is no mark. */
enum tml_recorded_kind tml_recorded_events_take(struct tml_recorded_events *self,
						const struct tml_event *event);

void tml_recorded_events_deinit(struct tml_recorded_events *self);
