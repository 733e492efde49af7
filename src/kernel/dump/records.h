/**
 * The events in which a cut carries the state at its start. Each struct is laid out as the values
 * of its payload, so one list declares the class, the writer's struct and the reader's.
 */
#pragma once

#include "model/event.h"

// clang-format off
#define TML_MACHINE_RECORD(N, T) \
	N(hole_edges) N(contradictions) N(first_contradiction_ns) N(has_both_widths) \
	N(preempted_bits) N(parked_bits) N(idle_bits) N(dead_bits) N(zombie_bits) N(bits_are_guess)

/** `idle_cpu` is TML_NO_CPU, but for an idle thread. `waker_line_kind` may be -1.
 * `woken_name` is what a wake-up called a thread that had no name. */
#define TML_THREAD_RECORD(N, T) \
	N(tid) N(handle) N(idle_cpu) N(pid) N(shows_pid) N(ppid) T(name) T(woken_name) \
	N(prio) N(run_queue) N(status) N(is_certain) N(departure) N(left_cpu) N(foretold) \
	T(call) N(call_start_ns) N(call_cpu) N(is_call_dropped) N(is_other_width) \
	N(born_ns) N(died_ns) N(process_born_ns) N(frees_owed) N(edges_at_death) \
	N(wait) N(wait_start_ns) N(waker) T(waker_name) \
	N(waker_line_kind) N(waker_line_number) T(waker_line_name)

/** `current` is a handle, 0 for the idle thread, or TML_UNKNOWN_ID. `khz` may be -1. */
#define TML_CPU_RECORD(N, T) \
	N(cpu) N(status) N(current) N(is_lost) N(slice_start_ns) N(follows_switch) N(inner_irqs) \
	N(khz)

/** The last three are of the interrupt that is open, if `start_ns` is a time. */
#define TML_HANDLER_RECORD(N, T) \
	N(cpu) N(kind) N(number) T(name) N(is_latest) N(status) N(raised_ns) \
	N(start_ns) N(served_raise_ns) N(nested_ns)

#define TML_FILES_RECORD(N, T) N(has_seen_close)

/** `owner` has the same table as `shares_with`, unless that is TML_UNKNOWN_ID. */
#define TML_TABLE_RECORD(N, T) N(owner) N(shares_with) N(file_table_address) N(is_stray)

#define TML_OBJECT_RECORD(N, T) \
	N(tid) T(shape) N(hole_edges) N(fd_argument) N(other_argument) N(flags_argument) \
	N(fd) T(file) N(kind) N(closes_on_exec) N(target_fd) T(target_file) N(target_kind)

/** `sender` is a handle, or TML_UNKNOWN_ID. */
#define TML_CLUE_RECORD(N, T) N(cpu) N(state) N(sender) N(sent_ns)
#define TML_PACKET_RECORD(N, T) N(address) N(sender) N(sent_ns)

// These have LTTng's names and fields. A file has its `kind` too.
#define TML_PROCESS_RECORD(N, T) \
	N(tid) N(pid) N(ppid) T(name) N(type) N(mode) N(submode) N(status) N(cpu) \
	N(file_table_address)
#define TML_FILE_RECORD(N, T) \
	N(file_table_address) N(pid) N(fd) N(flags) N(fmode) T(filename) N(kind)
#define TML_POWER_RECORD(N, T) N(state) N(cpu_id)

#define TML_RECORD_NUMBER(name) int64_t name;
#define TML_RECORD_TEXT(name) struct tml_text name;
#define TML_RECORD(list) { list(TML_RECORD_NUMBER, TML_RECORD_TEXT) }

struct tml_machine_record TML_RECORD(TML_MACHINE_RECORD);
struct tml_thread_record TML_RECORD(TML_THREAD_RECORD);
struct tml_cpu_record TML_RECORD(TML_CPU_RECORD);
struct tml_handler_record TML_RECORD(TML_HANDLER_RECORD);
struct tml_files_record TML_RECORD(TML_FILES_RECORD);
struct tml_table_record TML_RECORD(TML_TABLE_RECORD);
struct tml_object_record TML_RECORD(TML_OBJECT_RECORD);
struct tml_clue_record TML_RECORD(TML_CLUE_RECORD);
struct tml_packet_record TML_RECORD(TML_PACKET_RECORD);
struct tml_process_record TML_RECORD(TML_PROCESS_RECORD);
struct tml_file_record TML_RECORD(TML_FILE_RECORD);
struct tml_power_record TML_RECORD(TML_POWER_RECORD);
// clang-format on

enum tml_record_kind {
	TML_RECORD_NONE,
	TML_RECORD_START,
	TML_RECORD_MACHINE,
	TML_RECORD_THREAD,
	TML_RECORD_CPU,
	TML_RECORD_HANDLER,
	TML_RECORD_FILES,
	TML_RECORD_TABLE,
	TML_RECORD_OBJECT,
	TML_RECORD_CLUE,
	TML_RECORD_PACKET,
	TML_RECORD_PROCESS,
	TML_RECORD_FILE,
	TML_RECORD_FREQUENCY,
	TML_RECORD_IDLE_STATE,
	TML_RECORD_END,
	/** No part of the dump: it says where the cut ends, and which channel the dump is in. */
	TML_RECORD_CUT_END,
	TML_RECORD_KIND_COUNT,
};

struct tml_record_class {
	const char *name;
	struct tml_type payload;
};

extern const struct tml_record_class tml_record_classes[TML_RECORD_KIND_COUNT];

/** TML_RECORD_NONE unless @p class has the name and the very fields of a kind. */
enum tml_record_kind tml_record_kind_of(const struct tml_event_class *class);

/** Where a dump goes. */
struct tml_record_sink {
	/** @p record is the struct of @p kind, or NULL for one with no fields. */
	void (*put)(void *context, enum tml_record_kind kind, const void *record);
	void *context;
};

static inline void tml_record_put(struct tml_record_sink sink, enum tml_record_kind kind,
				  const void *record)
{
	sink.put(sink.context, kind, record);
}

/** Copies an event's @p values into the struct @p record. */
#define tml_record_read(record, values) memcpy(record, values, sizeof(*(record)))
