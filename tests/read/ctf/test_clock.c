#include "read/ctf/clock.h"
#include "support/unit.h"

static void short_timestamps_wrap(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		uint64_t before, timestamp;
		unsigned bits;
		uint64_t after;
	} cases[] = {
		{ "forward", 0x1234, 0x40, 8, 0x1240 },
		{ "equal is no wrap", 0x1234, 0x34, 8, 0x1234 },
		{ "one below is a wrap", 0x1234, 0x33, 8, 0x1333 },
		{ "a carry through the high bits", 0xffffffff, 0, 27, 0x100000000 },
		{ "a full one replaces", 500, 3, 64, 3 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		if (tml_ctf_cycles_update(cases[i].before, cases[i].timestamp, cases[i].bits) !=
		    cases[i].after)
			fail_msg("%s", cases[i].name);
	}
}

static void times_are_exact(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		uint64_t frequency;
		int64_t offset_seconds;
		uint64_t offset_cycles, cycles;
		int64_t time_ns;
	} cases[] = {
		{ "nanoseconds", 1000000000, 1700000000, 5, 7, 1700000000000000012 },
		{ "before the origin", 1000000000, -2, 1, 3, -1999999996 },
		{ "the offset is added before rounding", 3, 0, 2, 1, 1000000000 },
		{ "a year at 3 GHz, beyond a double", 3000000000, 0, 0, 94608000000000004,
		  31536000000000001 },
		{ "a slow clock", 32768, 10, 0, 1, 10000030517 },
		{ "too late", 1000000000, 9223372036, 0, 854775807, TML_NO_TIME },
		{ "too early", 1000000000, -9223372037, 0, 0, TML_NO_TIME },
		{ "too many slow cycles", 1, 0, 0, UINT64_MAX - 1, TML_NO_TIME },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		const struct tml_ctf_clock clock = { .frequency = cases[i].frequency,
						     .offset_seconds = cases[i].offset_seconds,
						     .offset_cycles = cases[i].offset_cycles };
		const struct tml_ctf_timebase base = tml_ctf_timebase_of(&clock);
		if (tml_ctf_time(&base, cases[i].cycles) != cases[i].time_ns)
			fail_msg("%s", cases[i].name);
	}
}

static void cycles_at_finds_the_first(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int round = 0; round < 2000; round++) {
		struct tml_ctf_clock clock = { .frequency = 1 + random_below(&seed, 5000000000) };
		clock.offset_seconds = (int64_t)random_below(&seed, 2000) - 1000;
		clock.offset_cycles = random_below(&seed, clock.frequency);
		const struct tml_ctf_timebase base = tml_ctf_timebase_of(&clock);
		int64_t time_ns = (int64_t)random_below(&seed, UINT64_C(1) << 50);
		uint64_t cycles = tml_ctf_cycles_at(&base, time_ns);
		assert_true(tml_ctf_time(&base, cycles) >= time_ns);
		assert_true(!cycles || tml_ctf_time(&base, cycles - 1) < time_ns);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_timestamps_wrap),
		cmocka_unit_test(times_are_exact),
		cmocka_unit_test(cycles_at_finds_the_first),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
