/**
 * Tells whether the kernel let all of a command be counted.
 *
 * It takes the events off a task that gains privileges or may not read its own file, and they then
 * read like those of a program that did nothing. But every program faults on its first instruction,
 * and its CPU time is accounted for in any case.
 */
#pragma once

#include "record/target.h"

/** Start from TML_NO_WITNESS, which finds no fault. */
struct tml_witness {
	int fd;
};

#define TML_NO_WITNESS ((struct tml_witness){ .fd = -1 })

struct tml_testimony {
	bool is_hidden;	    /**< Nothing of the command is counted. This is said once. */
	uint64_t missed_ns; /**< Else, once it has ended: CPU time that surely was not. */
};

/** @p target holds a command. If the kernel refuses, there is no witness. */
struct tml_error *tml_witness_open(struct tml_witness *witness, const struct tml_target *target);

/** At first it may have to wait, for up to a second, until the command has had a turn. */
struct tml_error *tml_witness_ask(struct tml_witness *witness, const struct tml_target *target,
				  struct tml_testimony *ret);

void tml_witness_close(struct tml_witness *witness);
