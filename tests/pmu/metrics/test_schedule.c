#include "base/buf.h"
#include "pmu/metrics/schedule.h"
#include "support/unit.h"

static const struct tml_pmu core = { "cpu", .kind = TML_PMU_CORE },
			    box = { "uncore_cha_0", .kind = TML_PMU_UNCORE },
			    software = { "software", .kind = TML_PMU_KERNEL };

#define EVENT(on, code, extra, ...)                                                            \
	{                                                                                      \
		&(on), { .config = (code), .config1 = (extra) }, .constraint = { __VA_ARGS__ } \
	}

/** Each is called by a letter. */
static const struct tml_pmu_instance events[128] = {
	['I'] = EVENT(core, 0xc0, 0, .fixed = 1),
	['C'] = EVENT(core, 0x3c, 0, .fixed = 2),
	['A'] = EVENT(core, 0x20003c, 0, .fixed = 2),
	['R'] = EVENT(core, 0x300, 0, .fixed = 4),
	['Q'] = EVENT(core, 0x200300, 0, .fixed = 4),
	['S'] = EVENT(core, 0x400, 0, .fixed = 8),
	['T'] = EVENT(core, 0x8000, 0, .needs_slots = true),
	['U'] = EVENT(core, 0x8100, 0, .needs_slots = true),
	['a'] = EVENT(core, 1, 0, .counters = 0xf, .counters_no_smt = 0xff),
	['b'] = EVENT(core, 2, 0, .counters = 0xf),
	['c'] = EVENT(core, 3, 0, .counters = 0xf),
	['d'] = EVENT(core, 4, 0, .counters = 0xf),
	['e'] = EVENT(core, 5, 0, .counters = 0xf),
	['w'] = EVENT(core, 6, 0, .counters = 0xff),
	['x'] = EVENT(core, 7, 0, .counters = 0xff),
	['y'] = EVENT(core, 8, 0, .counters = 0x4),
	['z'] = EVENT(core, 9, 0, .counters = 0x4),
	['m'] = EVENT(core, 0x12a, 1, .counters = 0xf, .msr = 0x1a6),
	['n'] = EVENT(core, 0x12a, 2, .counters = 0xf, .msr = 0x1a6),
	['o'] = EVENT(core, 0x12a, 3, .counters = 0xf, .msr = 0x1a7),
	['f'] = EVENT(core, 0x1c6, 1, .counters = 0xff, .msr = 0x3f7),
	['g'] = EVENT(core, 0x1c6, 2, .counters = 0xff, .msr = 0x3f7),
	['h'] = EVENT(core, 0x4c2, 2, .counters = 0xff, .msr = 0x3f7),
	['L'] = EVENT(core, 0x1cd, 0, .counters = 0xff, .is_taken_alone = true),
	['1'] = EVENT(box, 0x35, 1, .counters = 0xf),
	['2'] = EVENT(box, 0x36, 1, .counters = 0x1),
	['3'] = EVENT(box, 0x35, 2, .counters = 0xf),
	['4'] = EVENT(box, 0x01, 0, .counters = 0xf),
	['8'] = EVENT(software, 1, 0, 0),
	['9'] = EVENT(software, 2, 0, 0),
};

enum {
	MAX_WANTS = 128
};

/** Spaces part the @p bundles. Returns the count of @p wants. */
static size_t make(const char *bundles, struct tml_schedule_opts opts, struct tml_want *wants,
		   struct tml_schedule *schedule)
{
	size_t count = 0;
	for (uint32_t bundle = 0; *bundles; bundle += *bundles++ == ' ') {
		if (*bundles != ' ')
			wants[count++] =
				(struct tml_want){ &events[(int)*bundles], bundles, bundle, 0 };
	}
	assert_ok(tml_schedule_make(wants, count, opts, schedule));
	for (size_t i = 0; i < count; i++)
		assert_ptr_equal(schedule->members.data[wants[i].member].instance,
				 wants[i].instance);
	return count;
}

static void groups_obey_the_hardware(void **state)
{
	(void)state;
	static const struct {
		const char *name, *bundles, *groups;
		bool lacks_smt, has_watchdog;
	} cases[] = {
		{ "shared events are counted once", "CI aI bIC", .groups = "CIab" },
		{ "fixed counters are extra", "abcdICR", .groups = "abcdICR" },
		{ "four general counters", "ab cd e", .groups = "abcd e" },
		{ "more without SMT", "ab cd e", "abcde", .lacks_smt = true },
		{ "wide events leave the low counters", "wx abcd", .groups = "wxabcd" },
		{ "rivals for one counter", "y z", .groups = "y z" },
		{ "a ratio keeps to one group", "abcdI eI", .groups = "abcdI eI" },
		{ "the group that lacks least", "abc de dI", .groups = "abc deI" },
		{ "too large, so it fills the gaps", "abcdeI ab", .groups = "abcdI e" },
		{ "cycles move aside", "CAabc d", .groups = "CAabc d" },
		{ "reference cycles cannot", "R Q", .groups = "R Q" },
		{ "the watchdog has the cycles", "Cabc d", "Cabc d", .has_watchdog = true },
		{ "and nothing else", "Iabc d", "Iabcd", .has_watchdog = true },
		{ "slots lead", "ab TUS", .groups = "SbTUa" },
		{ "also a second group", "STabcd UeS", .groups = "STabcd SUe" },
		{ "and one that is too large", "abcdeTUS", .groups = "SUTabcd e" },
		{ "two offcore values", "m n o", .groups = "mn o" },
		{ "one front-end value", "f g h", .groups = "f gh" },
		{ "taken alone", "LC aC", .groups = "LC aC" },
		{ "a box has one filter", "124 34", .groups = "124 34" },
		{ "a group is of one PMU", "a4", .groups = "a 4" },
		{ "software events stand alone", "89 8", .groups = "8 9" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_want wants[MAX_WANTS];
		struct tml_schedule_opts opts = { !cases[i].lacks_smt, cases[i].has_watchdog };
		TML_AUTO(tml_vec_deinit) struct tml_schedule schedule = { 0 };
		TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
		make(cases[i].bundles, opts, wants, &schedule);
		tml_vec_each(member, &schedule.members) {
			if (got.size && member[-1].group != member->group)
				tml_buf_putc(&got, ' ');
			tml_buf_putc(&got, member->text[0]);
		}
		if (strcmp(tml_buf_string(&got), cases[i].groups) != 0)
			fail_msg("%s: %s", cases[i].name, tml_buf_string(&got));
	}
}

/** By trying every way. */
static bool can_count(const struct tml_group_member *members, size_t count, uint64_t taken)
{
	if (!count)
		return true;
	const struct tml_pmu_constraint *constraint = &members->instance->constraint;
	if (constraint->needs_slots)
		return can_count(members + 1, count - 1, taken);
	uint64_t usable = (constraint->counters | (uint64_t)constraint->fixed << 32) & ~taken;
	for (; usable; usable &= usable - 1) {
		if (can_count(members + 1, count - 1, taken | (usable & -usable)))
			return true;
	}
	return false;
}

static void check_group(const struct tml_group_member *members, size_t count)
{
	assert_true(can_count(members, count, 0));
	for (size_t i = 0; i < count; i++) {
		if (members[i].instance->constraint.needs_slots)
			assert_ptr_equal(members[0].instance, &events['S']);
		for (size_t j = 0; j < i; j++)
			assert_ptr_not_equal(members[i].instance, members[j].instance);
	}
}

static void random_schedules_can_be_counted(void **state)
{
	(void)state;
	const char letters[] = "ICRTUabcdewxyz";
	uint64_t seed = 7;
	for (int round = 0; round < 500; round++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
		for (int i = 0; i < 30; i++) {
			char letter = letters[random_below(&seed, strlen(letters))];
			tml_buf_printf(&text, "%c%s%s", letter, strchr("TU", letter) ? "S" : "",
				       random_below(&seed, 5) ? "" : " ");
		}
		struct tml_want wants[MAX_WANTS];
		TML_AUTO(tml_vec_deinit) struct tml_schedule schedule = { 0 };
		make(tml_buf_string(&text), (struct tml_schedule_opts){ .has_smt = true }, wants,
		     &schedule);
		const struct tml_group_member *members = schedule.members.data;
		for (size_t start = 0, end = 0; start < schedule.members.count; start = end) {
			while (end < schedule.members.count &&
			       members[end].group == members[start].group)
				end++;
			check_group(members + start, end - start);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_obey_the_hardware),
		cmocka_unit_test(random_schedules_can_be_counted),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
