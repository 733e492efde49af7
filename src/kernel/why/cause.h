/** What is behind a wake-up: a thread, a timer, a disk, a packet and its sender, or an interrupt.
 */
#pragma once

#include "kernel/machine.h"
#include "kernel/why/timeline.h"

/** A packet on the loopback device. */
struct tml_packet {
	uint64_t address;
	uint32_t sender; /**< A thread's serial, or 0. */
	int64_t sent_ns;
	uint64_t hole_edges; /**< The machine's, then. */
};

/** What a CPU was last seen to attend to. It holds while the same handler, or slice, lasts. */
struct tml_clue {
	enum tml_path_state state;
	const struct tml_line *line;
	int64_t context_start_ns;
	struct tml_packet packet;
};

/** Start from a zeroed one. It stays in place. */
struct tml_clues {
	struct tml_machine *machine;
	bool has_timer_entries, has_timer_exits;
	TML_VEC(struct tml_clue) by_cpu;
	struct tml_packet in_flight[1021]; /**< By address. One that is pushed out has no sender. */
};

/** Taps @p machine, before its scan is opened. */
struct tml_error *tml_clues_attach(struct tml_clues *clues, struct tml_machine *machine,
				   const struct tml_source *source);

/** Warns if the trace can mistake a waker. */
void tml_clues_warn(const struct tml_clues *clues, const struct tml_source *source);

/** Tells of those that still hold. */
void tml_clues_dump(struct tml_clues *clues, struct tml_record_sink sink);

void tml_clues_deinit(struct tml_clues *clues);

/**
 * For the observer's `on_wake`: the kind of interrupt that woke a thread though no handler was seen
 * to be open, which clears the thread that was on @p cpu. TML_LINE_KIND_COUNT if there is none.
 */
enum tml_line_kind tml_unseen_interrupt(const struct tml_clues *clues,
					const struct tml_thread *woken, const struct tml_cpu *cpu);

/**
 * For the observer's `on_wake`.
 * @param[out] ret_transit_ns The time since the cause's thread sent its packet, or 0.
 */
struct tml_cause tml_cause_of_wake(struct tml_clues *clues, const struct tml_thread *woken,
				   const struct tml_cpu *cpu, uint64_t *ret_transit_ns);

struct tml_cause tml_unknown_cause(struct tml_machine *machine, const char *reason);
