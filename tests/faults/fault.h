/**
 * Decides which calls fail. A call's *place* is its function's name and then the return addresses
 * within the program, innermost first: "malloc 1f3a0 2b771 ".
 *
 * $FAULT_LOG  A file that gets the place of each call or, with $FAULT, of each that failed.
 * $FAULT      "once N PREFIX": of the calls whose place starts so, that with index N fails.
 *             "lasting N PREFIX": so does every later call with the same error.
 *             "short": nothing fails, but reads and writes are interrupted and cut short.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Whether this call fails. If so, errno is @p errnum. */
bool tml_fault_strikes(const char *function, int errnum);

/** Lessens @p size if transfers are to be short. True, with errno set, if this is interrupted. */
bool tml_fault_interrupts(size_t *size);
