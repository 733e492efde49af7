/** Why a thread left its CPU: sched_switch's `prev_state`, whose bits vary with the kernel. */
#pragma once

#include "model/event.h"

enum tml_departure {
	TML_DEPARTURE_UNKNOWN,
	TML_DEPARTURE_RUNNABLE,
	TML_DEPARTURE_PREEMPTED,
	TML_DEPARTURE_SLEEPING,
	TML_DEPARTURE_UNINTERRUPTIBLE,
	TML_DEPARTURE_IDLE,
	TML_DEPARTURE_PARKED,
	TML_DEPARTURE_STOPPED,
	TML_DEPARTURE_TRACED,
	TML_DEPARTURE_OTHER, /**< It waits, but not in a way that is known. */
	TML_DEPARTURE_DEAD,
	TML_DEPARTURE_ZOMBIE,
};

/** The bits that mean each thing. Those for S, D, T and t never moved. */
struct tml_state_encoding {
	uint32_t preempted, parked, idle, dead, zombie;
	bool is_guess; /**< The version is not known, and no value has given it away yet. */
};

/** Goes by the versions of the kernel and the tracer, if @p recording has them. */
struct tml_state_encoding tml_state_encoding_of(const struct tml_recording *recording);

/**
 * Goes by the kernel's own letters, which hold whatever a vendor has backported.
 * @param type Of the field. May be NULL. False if it has no such letters as labels.
 */
bool tml_state_encoding_from_letters(const struct tml_type *type, struct tml_state_encoding *ret);

/** A guessed @p encoding changes if @p prev_state shows that it is wrong. */
enum tml_departure tml_departure_of(struct tml_state_encoding *encoding, uint64_t prev_state);

/** As ps and ftrace print it, such as "S" or "R+". NULL if it is unknown. */
const char *tml_departure_letters(enum tml_departure departure);
