/** Every event takes a descriptor on each thread or CPU, which soon passes the usual limit. */
#pragma once

#include "base/error.h"

/**
 * Makes room to open @p count more, raising the soft limit if need be. Call it before opening any.
 * The error gives the need and the limit. A target's command gets the limit as it was.
 */
struct tml_error *tml_descriptors_reserve(uint64_t count);
