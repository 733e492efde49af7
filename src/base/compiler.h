/** What we need of GCC and Clang beyond C11, and the smallest helpers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define TML_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/** The struct of @p type whose @p member is at @p ptr. */
#define TML_CONTAINER(ptr, type, member) ((type *)((char *)(ptr)-offsetof(type, member)))

/** Calls @p fn with the variable's address when it leaves scope. */
#define TML_AUTO(fn) __attribute__((cleanup(fn)))
#define TML_AUTO_FREE TML_AUTO(tml_drop_memory)

/** Yields the value of the pointer variable @p ptr and clears it, so that its guard lets go. */
#define TML_TAKE(ptr) ((__typeof__(ptr))tml_take_pointer(&(ptr)))

#define TML_PRINTF(format_arg, first_arg) __attribute__((format(printf, format_arg, first_arg)))
#define TML_INLINE inline __attribute__((always_inline))
#define TML_COLD __attribute__((cold, noinline))

#define tml_likely(condition) __builtin_expect(!!(condition), 1)
#define tml_unlikely(condition) __builtin_expect(!!(condition), 0)

/** These evaluate an argument twice. */
#define TML_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TML_MAX(a, b) ((a) > (b) ? (a) : (b))

/** -1, 0 or 1, for comparison functions. */
#define TML_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline void *tml_take_pointer(void *variable)
{
	void *value;
	memcpy(&value, variable, sizeof(value));
	memset(variable, 0, sizeof(value));
	return value;
}

static inline void tml_drop_memory(void *variable)
{
	free(tml_take_pointer(variable));
}
