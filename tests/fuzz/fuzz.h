#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

/** libFuzzer's entry point. A target aborts if it finds a fault, and otherwise returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool truth)
{
	if (!truth)
		abort();
}

static inline struct tml_text input_text(const uint8_t *data, size_t size)
{
	return (struct tml_text){ size ? (const char *)data : "", size };
}

/** Cuts all up to the next @p end off @p rest, or else all that is left. */
static inline struct tml_text take_until(struct tml_text *rest, const char *end)
{
	const char *found = memmem(rest->data, rest->size, end, strlen(end));
	struct tml_text taken = { rest->data, found ? (size_t)(found - rest->data) : rest->size };
	size_t used = taken.size + (found ? strlen(end) : 0);
	*rest = (struct tml_text){ rest->data + used, rest->size - used };
	return taken;
}

/** An input that has several parts has a line of four dashes between them. */
static inline struct tml_text take_part(struct tml_text *rest)
{
	return take_until(rest, "\n----\n");
}
