#include <errno.h>

#include "base/shell.h"
#include "base/suggest.h"
#include "support/unit.h"

static void errors_join_and_keep_their_code(void **state)
{
	(void)state;
	struct tml_error *err = tml_error_at(TML_ERROR_DAMAGED, "100%s", 12, "size %d", 0);
	err = tml_error_suffix(tml_error_prefix(err, "in "), "; %s", "skip it");
	assert_error(err, TML_ERROR_DAMAGED, "in 100%s: byte 12: size 0; skip it");
	assert_error(tml_error_os(ENOENT, "cannot open %s", "x"), TML_ERROR_OS,
		     "cannot open x: No such file or directory");
	assert_error(tml_error_prefix(tml_error_nomem(), "x"), TML_ERROR_NOMEM, "out of memory");
}

static void the_nearest_name_is_suggested(void **state)
{
	(void)state;
	static const char *const names[] = { "cpus", "threads", "thread", "sched-latency" };
	static const struct {
		const char *typed, *message;
	} cases[] = {
		{ "cpu", "no; did you mean 'cpus'?" },
		{ "cups", "no; did you mean 'cpus'?" },
		{ "thred", "no; did you mean 'thread'?" },
		{ "SCHED_LATENCY", "no; did you mean 'sched-latency'?" },
		{ "latency", "no; did you mean 'sched-latency'?" },
		{ "la", "no; list them" },
		{ "", "no; list them" },
		{ "threads threads threads threads threads threads threads threads.",
		  "no; list them" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_suggestion suggestion = { .typed = cases[i].typed };
		for (size_t j = 0; j < TML_COUNT(names); j++)
			tml_suggestion_offer(&suggestion, names[j]);
		struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "no");
		assert_error(tml_suggestion_add(&suggestion, err, "list them"), TML_ERROR_USAGE,
			     cases[i].message);
	}
}

static void words_are_quoted_for_a_shell(void **state)
{
	(void)state;
	static const char *const words[] = { "a/b.c", "a b", "it's", "" };
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	for (size_t i = 0; i < TML_COUNT(words); i++)
		tml_shell_put_word(&line, words[i]);
	tml_shell_put_path(&line, "-x");
	assert_string_equal(tml_buf_string(&line), " a/b.c 'a b' 'it'\\''s' '' ./-x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_join_and_keep_their_code),
		cmocka_unit_test(the_nearest_name_is_suggested),
		cmocka_unit_test(words_are_quoted_for_a_shell),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
