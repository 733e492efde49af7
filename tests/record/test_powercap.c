#include "record/meter.h"
#include "support/unit.h"

static void a_pause_that_could_hide_a_wrap_is_refused(void **state)
{
	(void)state;
	static const struct {
		int64_t awake_s, asleep_s;
		const char *cause; /**< NULL: it is accepted. */
	} cases[] = {
		{ 1, 0, NULL },
		{ 60, 0, NULL },
		{ 61, 0, "wrapped twice" },
		{ 1, 2, "suspended" },
	};
	const struct tml_uptime before = { 500 * TML_NS_PER_S, 9000 * TML_NS_PER_S };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_uptime now = { before.awake_ns + cases[i].awake_s * TML_NS_PER_S,
					  before.asleep_ns + cases[i].asleep_s * TML_NS_PER_S };
		TML_AUTO(tml_error_drop)
		struct tml_error *err = tml_powercap_check_pause(before, now);
		const char *message = err ? tml_error_message(err) : "accepted";
		if (!strstr(message, cases[i].cause ? cases[i].cause : "accepted"))
			fail_msg("case %zu: %s", i, message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pause_that_could_hide_a_wrap_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
