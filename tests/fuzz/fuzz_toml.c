/** The input is TOML. Without a dollar in it, it must read the same with variables as without. */
#include "codec/toml.h"
#include "fuzz/fuzz.h"

static bool is_same(const struct tml_toml *a, const struct tml_toml *b)
{
	if (a->kind != b->kind || a->line != b->line || !tml_text_equal(a->key, b->key))
		return false;
	if (a->kind == TML_TOML_BOOL)
		return a->truth == b->truth;
	if (a->kind == TML_TOML_INTEGER)
		return a->integer == b->integer;
	if (a->kind != TML_TOML_ARRAY && a->kind != TML_TOML_TABLE)
		return tml_text_equal(a->text, b->text);
	for (a = a->first, b = b->first; a && b; a = a->next, b = b->next) {
		if (!is_same(a, b))
			return false;
	}
	return !a && !b;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const environment[] = { "A=1", "B=", "C=\"\n'", NULL };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_document document = { "a.toml", { (const char *)data, size } };
	const struct tml_toml *plain = NULL, *expanded = NULL;
	tml_error_destroy(tml_toml_parse(&document, NULL, &arena, &plain));
	tml_error_destroy(tml_toml_parse(&document, environment, &arena, &expanded));
	if (plain && size && !memchr(data, '$', size) && !(expanded && is_same(plain, expanded)))
		abort();
	return 0;
}
