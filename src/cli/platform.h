/** The flags that say whose events are meant: TML_FLAGS_PLATFORM and TML_FLAGS_DIALECT. */
#pragma once

#include "cli/session.h"
#include "pmu/resolve.h"

/** What to give tml_platform_open(). It points into @p session. */
struct tml_platform_opts tml_session_platform_opts(const struct tml_session *session);

/** With NULL after the last. */
extern const char *const tml_dialect_names[];

/** Reads --dialect. */
struct tml_error *tml_session_resolve_opts(const struct tml_session *session,
					   struct tml_resolve_opts *ret);
