#include <inttypes.h>
#include <time.h>

#include "base/units.h"
#include "query/times.h"
#include "support/unit.h"

// 2001-09-09T01:46:40Z, which is 23:46:40 of the day before in the zone that main() sets.
#define START (1000000000 * TML_NS_PER_S)
#define AFTER(seconds) (START + (seconds)*TML_NS_PER_S)

static const struct tml_bounds hour = { START + 5, AFTER(3600) };

static void reads_every_form(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = {
		{ "1000000000000000007", START + 7 },
		{ "1000000000.000000007", START + 7 },
		{ "1000000001s", AFTER(1) },
		{ "1000000000000.5ms", START + 500000 },
		{ "1000000000000001us", START + 1000 },
		{ "-1.5", -1500000000 },
		{ "0", 0 },
		{ "+0", START + 5 },
		{ "+1.5s", START + 1500000005 },
		{ "+0.25", START + 250000005 },
		{ "23:46:41.000000009", AFTER(1) + 9 },
		{ "23:00", AFTER(-2800) },
		{ "0:00", AFTER(800) },
		{ "01:00:00", AFTER(4400) },
		{ "2001-09-09T01:46:40.5Z", START + 500000000 },
		{ "2001-09-09T07:16:40+05:30", START },
		{ "2001-09-08T20:46:40-0500", START },
		{ "2001-09-09T02:47+01", AFTER(20) },
		{ "2001-09-08 23:46:40", START },
		{ "2001-09-09", AFTER(800) },
		{ "1969-12-31T23:59:59.5Z", -500000000 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		int64_t ns;
		assert_ok(tml_time_parse(cases[i].text, hour, &ns));
		if (ns != cases[i].ns)
			fail_msg("%s: %" PRId64, cases[i].text, ns);
	}
}

static void time_of_day_may_be_of_the_day_before(void **state)
{
	(void)state;
	int64_t ns;
	assert_ok(tml_time_parse("23:59", (struct tml_bounds){ AFTER(810), AFTER(820) }, &ns));
	assert_int_equal(ns, AFTER(740));
}

static void refuses_bad_instants(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "", "not a time" },
		{ "soon", "not a time" },
		{ "5m", "not a time" },
		{ "24:00", "not a time" },
		{ "23:59:59.", "not a time" },
		{ "23:59:59.0000000001", "not a time" },
		{ "2001-02-29", "not a time" },
		{ "2001-00-10", "not a time" },
		{ "2001-09-09T01:50Zulu", "not a time" },
		{ "+0.5ns", "finer than a nanosecond" },
		{ "1e99", "too large" },
		{ "9999-01-01", "beyond" },
		{ "9223372036854775807", "beyond" },
		{ "1000000000", "write 1000000000s" },
		{ "1000003600", "write 1000003600s" },
		{ "1000000000.0", "before the first event" },
		{ "+3600s", "after the last event; the trace runs from 1000000000.000000005 to "
			    "1000003600.000000000" },
	};
	int64_t ns;
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_error(tml_instant_parse(cases[i][0], hour, &ns), TML_ERROR_USAGE,
			     cases[i][1]);
	assert_ok(tml_instant_parse("1000003600s", hour, &ns));
	assert_error(tml_time_parse("+1s", (struct tml_bounds){ TML_NO_TIME, TML_NO_TIME }, &ns),
		     TML_ERROR_USAGE, "nothing in the input has a time");
}

static void reads_ranges(void **state)
{
	(void)state;
	static const struct {
		struct tml_range_text text;
		struct tml_range range;
	} cases[] = {
		{ { .begin = "1000003600s" }, { AFTER(3600), INT64_MAX } },
		{ { .end = "+1" }, { INT64_MIN, START + 6 } },
		{ { .begin = "23:59", .end = "00:01" }, { AFTER(740), AFTER(860) } },
		{ { .begin = "23:59", .duration = "2s" }, { AFTER(740), AFTER(742) } },
		{ { .end = "23:59", .duration = "2.0" }, { AFTER(738), AFTER(740) } },
		{ { .duration = "1us" }, { START + 5, START + 1005 } },
		{ { .duration = "1e20s" }, { START + 5, INT64_MAX } },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_range range;
		assert_ok(tml_range_parse(cases[i].text, hour, &range));
		assert_int_equal(range.begin_ns, cases[i].range.begin_ns);
		assert_int_equal(range.end_ns, cases[i].range.end_ns);
	}
}

static void refuses_bad_ranges(void **state)
{
	(void)state;
	static const struct {
		struct tml_range_text text;
		const char *words;
	} cases[] = {
		{ { .begin = "+3600s" }, "begins after the last event; the trace runs from" },
		{ { .end = "+0" }, "ends before the first event" },
		{ { .begin = "1.0", .duration = "1s" }, "ends before the first event" },
		{ { .begin = "+1s", .end = "+1s" }, "must begin before it ends" },
		{ { .begin = "1000000001" }, "for seconds" },
		{ { .duration = "0s" }, "not a duration" },
		{ { .duration = "12:00" }, "not a duration" },
		{ { .begin = "+1s", .end = "+2s", .duration = "1s" }, "at most two" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_range range;
		assert_error(tml_range_parse(cases[i].text, hour, &range), TML_ERROR_USAGE,
			     cases[i].words);
	}
}

int main(void)
{
	setenv("TZ", "<-02>2", 1);
	tzset();
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_every_form),
		cmocka_unit_test(time_of_day_may_be_of_the_day_before),
		cmocka_unit_test(refuses_bad_instants),
		cmocka_unit_test(reads_ranges),
		cmocka_unit_test(refuses_bad_ranges),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
