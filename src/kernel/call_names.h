/** The names of system calls, for tracers that record only their numbers. */
#pragma once

#include "base/text.h"
#include "kernel/dialect.h"

#define TML_CALL_NAMES_REMEDY \
	"name it with --arch, as 'uname -m' does, or record syscalls:* in place of raw_syscalls:*"

struct tml_call_names {
	const char *arch; /**< How what `uname -m` prints starts. */
	/** Its own; then that of programs of the other width, or NULL. */
	const char *lists[2];
};

/** Those of the architecture that the user states, or else the recording; or NULL. */
const struct tml_call_names *tml_call_names_of(const struct tml_dialect *dialect);

/** TML_ERROR_USAGE if the user states an @p arch, and its calls are not known. */
struct tml_error *tml_check_arch(const char *arch);

/** Searches the list @p names, which may be NULL. The name is empty if it is not known. */
struct tml_text tml_call_name(const char *names, int64_t number);
