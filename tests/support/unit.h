/** What every unit test needs: cmocka, checks on errors, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/** Fails the test with the message of the error that @p call yields, if any. */
#define assert_ok(call)                                                    \
	do {                                                               \
		struct tml_error *unexpected = (call);                     \
		if (unexpected) {                                          \
			fail_msg("%s", tml_error_message(unexpected));     \
			abort(); /* not reached, as analysers must know */ \
		}                                                          \
	} while (0)

/** Consumes @p err, which must have @p code and a message that holds @p words. */
static inline void assert_error(struct tml_error *err, enum tml_error_code code, const char *words)
{
	if (!err)
		fail_msg("no error, where one should say \"%s\"", words);
	else if (tml_error_code(err) != code || !strstr(tml_error_message(err), words))
		fail_msg("error %d, \"%s\", should be %d and say \"%s\"", tml_error_code(err),
			 tml_error_message(err), code, words);
	tml_error_destroy(err);
}

/** SplitMix64. Any seed will do. */
static inline uint64_t random_bits(uint64_t *seed)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	return random_bits(seed) % bound;
}
