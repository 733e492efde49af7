#include "record/sample/proc_text.h"
#include "support/unit.h"

#define UP_TO_START " S 7 8 8 0 -1 64 1 0 0 0 2 3 0 0 20 0 1 0 "

static void a_name_may_hold_what_ends_it(void **state)
{
	(void)state;
	struct tml_thread_stat thread;
	assert_true(tml_proc_parse_stat("9 (a) (\n1)" UP_TO_START "25 4096", 10, &thread));
	assert_string_equal(thread.name, "a) (\n1");
	assert_int_equal(thread.parent_pid, 7);
	assert_int_equal(thread.born_ns, 250);
	assert_false(tml_proc_parse_stat("9 )a(", 10, &thread));
	assert_false(tml_proc_parse_stat("9 (a)" UP_TO_START "9223372036854775807", 10, &thread));
}

static void namespaces_give_their_clock_and_pid(void **state)
{
	(void)state;
	int64_t lead_ns;
	assert_true(tml_proc_parse_clock_lead("monotonic   -2   500", &lead_ns));
	assert_true(lead_ns == -1999999500);
	assert_false(tml_proc_parse_clock_lead("boottime 2 0", &lead_ns));
	assert_false(tml_proc_parse_clock_lead("monotonic 9223372036 999999999", &lead_ns));
	int32_t pid;
	assert_true(tml_proc_parse_own_pid("NStgid:\t900\t40\t1", &pid));
	assert_int_equal(pid, 1);
	assert_false(tml_proc_parse_own_pid("Tgid:\t900", &pid));
}

static void only_code_is_a_mapping(void **state)
{
	(void)state;
	struct tml_mapping_record mapping;
	assert_true(tml_proc_parse_code_mapping("1000-3000 r-xp 0a00 08:01 12   /a b", &mapping));
	assert_int_equal(mapping.start, 0x1000);
	assert_int_equal(mapping.size, 0x2000);
	assert_int_equal(mapping.offset, 0xa00);
	assert_int_equal(mapping.inode, 12);
	assert_string_equal(mapping.path, "/a b");
	assert_true(tml_proc_parse_code_mapping("1000-3000 rwxp 0 00:00 0 ", &mapping));
	assert_string_equal(mapping.path, "//anon");
	assert_false(tml_proc_parse_code_mapping("1000-3000 rw-p 0 08:01 12 /x", &mapping));
	assert_false(tml_proc_parse_code_mapping("\t 0x5", &mapping));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_may_hold_what_ends_it),
		cmocka_unit_test(namespaces_give_their_clock_and_pid),
		cmocka_unit_test(only_code_is_a_mapping),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
