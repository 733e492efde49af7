/** Standard output and standard error, kept in order: data, messages and a progress bar. */
#pragma once

#include "base/intern.h"
#include "base/monitor.h"
#include "write/output.h"

struct tml_console {
	struct tml_output out;
	bool is_terminal, has_color; /**< Of `out`. */
	size_t width;		     /**< At which to wrap what goes to `out`. */
	const char *warning_prefix;  /**< Starts the line of a warning, for whoever logs it. */
	int status;		     /**< To exit with, unless there is a failure. */
	int failure_status;	     /**< 0: as suits the error. */
	struct tml_intern warnings;  /**< Those said so far. */

	// The rest is private.
	struct tml_error *untold_error; /**< From a callback, which has nobody to tell. */
	bool allows_bar, shows_bar;
	int64_t next_bar_ns;
};

/** Also sets up the process: its signals, its locale and its first three descriptors. */
void tml_console_init(struct tml_console *console);

/** Sends warnings and progress to @p console. */
struct tml_monitor tml_console_monitor(struct tml_console *console);

/** From now on the first SIGINT or SIGTERM only sets the result. A second one is fatal. */
const atomic_bool *tml_console_catch_interrupts(void);

/** Lets the signal that was caught, if any, end the process after all. */
void tml_console_obey_interrupt(struct tml_console *console);

/** Sends the data to @p fd from now on. Flush before closing that. @p name outlives the console. */
void tml_console_redirect(struct tml_console *console, int fd, const char *name);

/** Before another piece of work: lets the bar show again, and warnings that were given recur. */
void tml_console_restart(struct tml_console *console);

/** Returns the first failure so far to write, or to add to `warnings`. */
struct tml_error *tml_console_flush(struct tml_console *console);

/** Writes a line to standard error that is neither a warning nor a failure. */
void tml_console_note(struct tml_console *console, const char *message);

/** Flushes, reports and consumes @p err if any, and frees all. Returns the exit status. */
int tml_console_finish(struct tml_console *console, struct tml_error *err);
