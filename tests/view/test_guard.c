#include "support/unit.h"
#include "view/guard.h"

#define TOKEN "0123456789abcdef0123456789abcdef"

static void only_the_whole_token_is_stripped(void **state)
{
	(void)state;
	const struct tml_url_token token = { TOKEN };
	assert_string_equal(tml_url_token_strip(&token, "/" TOKEN "/api/table"), "/api/table");
	assert_string_equal(tml_url_token_strip(&token, "/" TOKEN), "");
	static const char *const wrong[] = {
		"", "/", "/0123/", TOKEN "/", "/" TOKEN "0/", "//" TOKEN "/"
	};
	for (size_t i = 0; i < TML_COUNT(wrong); i++)
		assert_null(tml_url_token_strip(&token, wrong[i]));
	for (size_t i = 1; i <= TML_URL_TOKEN_SIZE; i++) {
		char path[] = "/" TOKEN "/";
		path[i] = 'x';
		assert_null(tml_url_token_strip(&token, path));
	}
}

static void only_our_own_site_is_served(void **state)
{
	(void)state;
	static const struct {
		const char *name, *host, *origin;
		bool is_own;
	} cases[] = {
		{ "a navigation", "127.0.0.1:8000", NULL, true },
		{ "a script", "127.0.0.1:8000", "http://127.0.0.1:8000", true },
		{ "by name, in any case", "LocalHost:1", "http://localhost:1", true },
		{ "a tunnel from IPv6", "[::1]:9", NULL, true },
		{ "port 80", "localhost", "http://localhost", true },
		{ "no host", NULL, NULL, false },
		{ "an empty host", "", NULL, false },
		{ "another name", "elsewhere.invalid:8000", NULL, false },
		{ "a name that starts like ours", "localhost.elsewhere.invalid", NULL, false },
		{ "ours as a user's", "localhost:1@elsewhere.invalid", NULL, false },
		{ "an empty port", "localhost:", NULL, false },
		{ "a page on another port", "localhost:80", "http://localhost:8000", false },
		{ "another scheme", "localhost:1", "https://localhost:1", false },
		{ "a file or a sandbox", "localhost:1", "null", false },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		if (tml_is_own_site(cases[i].host, cases[i].origin) != cases[i].is_own)
			fail_msg("%s", cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_whole_token_is_stripped),
		cmocka_unit_test(only_our_own_site_is_served),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
