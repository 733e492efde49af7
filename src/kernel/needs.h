/** Whether a source recorded what a question needs, and how to record it if not. */
#pragma once

#include "kernel/dialect.h"

enum tml_kernel_need {
	TML_NEED_NOTHING,
	TML_NEED_ANY, /**< Any event that changes the kernel's state. */
	TML_NEED_SWITCHES,
	TML_NEED_WAKEUPS,
	TML_NEED_CALLS,
	TML_NEED_INTERRUPTS,
	TML_NEED_FILE_CALLS,
	TML_NEED_FUTEX_CALLS,
	TML_NEED_BLOCK_IO,
	TML_NEED_POWER,
};

/** Returns TML_ERROR_MISSING unless @p dialect has the ops for @p need. */
struct tml_error *tml_dialect_require(const struct tml_dialect *dialect,
				      const struct tml_source *source, enum tml_kernel_need need);

bool tml_dialect_meets(const struct tml_dialect *dialect, enum tml_kernel_need need);

/** The error for events that are there, but of no use. */
struct tml_error *tml_lacks_field(const struct tml_recording *recording, const char *class,
				  const char *field);

struct tml_advice {
	char text[256];
};

/** The command with which the trace's own tracer would meet @p need. Empty if it is met, or cannot
 * be. */
struct tml_advice tml_dialect_advice(const struct tml_dialect *dialect, enum tml_kernel_need need);

// The same from the classes that a source declares, as tables' checks.
struct tml_error *tml_check_kernel(const struct tml_source *source);
struct tml_error *tml_check_switches(const struct tml_source *source);
struct tml_error *tml_check_wakeups(const struct tml_source *source);
struct tml_error *tml_check_calls(const struct tml_source *source);
struct tml_error *tml_check_interrupts(const struct tml_source *source);
struct tml_error *tml_check_file_calls(const struct tml_source *source);
struct tml_error *tml_check_futex_calls(const struct tml_source *source);
struct tml_error *tml_check_block_io(const struct tml_source *source);
struct tml_error *tml_check_power(const struct tml_source *source);
