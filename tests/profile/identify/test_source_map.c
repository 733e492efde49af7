#include "profile/identify/source_map.h"
#include "support/unit.h"

#define MAP(mappings) "{\"version\":3,\"sources\":[\"a\",null],\"mappings\":\"" mappings "\"}"
#define SECTION(line, column, map) \
	"{\"offset\":{\"line\":" #line ",\"column\":" #column "},\"map\":" map "}"

static struct tml_error *parse(const char *json, struct tml_source_map *ret)
{
	return tml_source_map_parse(&(struct tml_document){ "m", tml_text_of(json) }, ret);
}

static void the_last_comment_names_the_map(void **state)
{
	(void)state;
	static const struct {
		const char *script, *url;
	} cases[] = {
		{ "f()", "" },
		{ "//# sourceMappingURL=a.map", "a.map" },
		{ "f()\r\n//@ sourceMappingURL=Al's app.map \r\ng()", "Al's app.map" },
		{ "//# sourceMappingURL=a.map\n//# sourceMappingURL=b.map\n", "b.map" },
		{ "f();//# sourceMappingURL=a.map\n\n", "a.map" },
		{ "sourceMappingURL=a.map", "" },
		{ "x = '//# sourceMappingURL=' + url", "" },
		{ "x = \"//# sourceMappingURL=a.map\"", "" },
		{ "x = `\n//# sourceMappingURL=${url}`", "" },
		{ "// As in //# sourceMappingURL=a.map\nf()", "" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_text url = tml_source_map_url(tml_text_of(cases[i].script));
		if (!tml_text_equal(url, tml_text_of(cases[i].url)))
			fail_msg("%s: %.*s", cases[i].script, (int)url.size, url.data);
	}
}

static void data_urls_are_decoded(void **state)
{
	(void)state;
	static const struct {
		const char *url, *content;
	} cases[] = {
		{ "data:application/json;charset=utf-8;base64,Zm9vYmFy", "foobar" },
		{ "data:;base64,Zm9vYg==", "foob" },
		{ "data:;base64,Zm9vYmE", "fooba" },
		{ "data:application/json,%7B%7D", "{}" },
		{ "data:;base64,Zm!v", "damaged" },
		{ "data:;base64", "damaged" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
		bool is_valid = tml_data_url_decode(cases[i].url, &buf);
		assert_string_equal(is_valid ? tml_buf_string(&buf) : "damaged", cases[i].content);
	}
}

static void positions_are_mapped(void **state)
{
	(void)state;
	static const char sections[] = "{\"sections\":[" SECTION(0, 0, MAP("AACA")) "," SECTION(
		0, 9, MAP("CAEA;CACA")) "]}";
	static const struct {
		const char *name, *json;
		struct tml_position generated;
		int line; // in the original, or -1
	} cases[] = {
		{ "before the first segment", MAP("EACA"), { 0, 1 }, -1 },
		{ "at it", MAP("EACA"), { 0, 2 }, 1 },
		{ "on the next line", MAP("EACA;"), { 1, 5 }, -1 },
		{ "after a segment with no source", MAP("AACA,E"), { 0, 5 }, -1 },
		{ "in a source with no name", MAP("ACCA"), { 0, 0 }, -1 },
		{ "out of order", MAP("IACA,HACA"), { 0, 4 }, 1 },
		{ "two digits, and a name", MAP("AAgBAA"), { 0, 0 }, 16 },
		{ "after a server's guard", ")]}'\n" MAP("AACA"), { 0, 0 }, 1 },
		{ "in the first section", sections, { 0, 8 }, 1 },
		{ "between sections", sections, { 0, 9 }, -1 },
		{ "on a section's first line", sections, { 0, 10 }, 2 },
		{ "on its second", sections, { 1, 1 }, 3 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_source_map_deinit) struct tml_source_map map = { 0 };
		assert_ok(parse(cases[i].json, &map));
		const struct tml_map_segment *found = tml_source_map_find(&map, cases[i].generated);
		int line = found ? (int)found->original.line : -1;
		if (line != cases[i].line)
			fail_msg("%s: line %d", cases[i].name, line);
	}
}

static void sources_get_their_root_and_content(void **state)
{
	(void)state;
	TML_AUTO(tml_source_map_deinit) struct tml_source_map map = { 0 };
	assert_ok(parse("{\"sourceRoot\":\"../src\",\"sources\":[\"a.ts\",\"/b.ts\"],"
			"\"sourcesContent\":[null,\"b()\"],\"mappings\":\"\"}",
			&map));
	assert_string_equal(map.sources.data[0].url, "../src/a.ts");
	assert_null(map.sources.data[0].content.data);
	assert_string_equal(map.sources.data[1].url, "/b.ts");
	assert_string_equal(map.sources.data[1].content.data, "b()");
}

static void damage_is_located(void **state)
{
	(void)state;
	static const struct {
		const char *json, *words;
	} cases[] = {
		{ "{\"version\":3,\n\"sources\":[", "m: line 2" },
		{ "[]", "needs `sources` and `mappings`" },
		{ "{\"version\":2}", "not of version 3" },
		{ "{\"sections\":[{\"url\":\"other.map\"}]}", "needs `offset` and `map`" },
		{ MAP("AAAA,AA"), "character 6" },  // too few fields
		{ MAP("AAAAAA"), "character 1" },   // too many
		{ MAP("AEAA"), "character 1" },	    // no such source
		{ MAP("AADA"), "character 1" },	    // a negative line
		{ MAP(";AAAg"), "character 2" },    // a number that does not end
		{ MAP("///////A"), "character 1" }, // or is too great
		{ MAP("AA!A"), "character 1" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_source_map_deinit) struct tml_source_map map = { 0 };
		assert_error(parse(cases[i].json, &map), TML_ERROR_DAMAGED, cases[i].words);
	}
}

static void put_change(struct tml_buf *buf, uint32_t *from, uint32_t to)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t bits = to < *from ? (*from - to) * 2 + 1 : (to - *from) * 2;
	for (; bits >= 32; bits /= 32)
		tml_buf_putc(buf, digits[32 + bits % 32]);
	tml_buf_putc(buf, digits[bits]);
	*from = to;
}

enum {
	LINES = 8,
	COLUMNS = 50,
};

/** Writes a map, and notes what each place maps to. Line 0 of the original stands for nothing. */
static void make_map(uint64_t seed, struct tml_buf *json,
		     struct tml_map_segment ret[LINES][COLUMNS])
{
	tml_buf_puts(json, "{\"sources\":[\"a\",\"b\",\"c\"],\"mappings\":\"");
	struct tml_map_segment last = { 0 };
	for (uint32_t line = 0; line < LINES; line++) {
		last.generated.column = 0;
		bool has_segment = false;
		for (uint32_t column = 0; column < COLUMNS; column++) {
			if (random_below(&seed, 16) == 0) {
				tml_buf_puts(json, has_segment ? "," : "");
				has_segment = true;
				put_change(json, &last.generated.column, column);
				put_change(json, &last.source, random_below(&seed, 3));
				put_change(json, &last.original.line,
					   1 + random_below(&seed, 1 << 30));
				put_change(json, &last.original.column, random_below(&seed, 99));
			}
			ret[line][column] = has_segment ? last : (struct tml_map_segment){ 0 };
		}
		tml_buf_putc(json, ';');
	}
	tml_buf_puts(json, "\"}");
}

static void random_maps_are_read_back(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 50; seed++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf json = { 0 };
		TML_AUTO(tml_source_map_deinit) struct tml_source_map map = { 0 };
		struct tml_map_segment places[LINES][COLUMNS];
		make_map(seed, &json, places);
		assert_ok(parse(tml_buf_string(&json), &map));
		for (uint32_t i = 0; i < LINES * COLUMNS; i++) {
			struct tml_position at = { i / COLUMNS, i % COLUMNS };
			const struct tml_map_segment *found = tml_source_map_find(&map, at);
			struct tml_map_segment got = found ? *found : (struct tml_map_segment){ 0 };
			struct tml_map_segment wanted = places[at.line][at.column];
			assert_int_equal(got.source, wanted.source);
			assert_int_equal(tml_position_compare(got.original, wanted.original), 0);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_comment_names_the_map),
		cmocka_unit_test(data_urls_are_decoded),
		cmocka_unit_test(positions_are_mapped),
		cmocka_unit_test(sources_get_their_root_and_content),
		cmocka_unit_test(damage_is_located),
		cmocka_unit_test(random_maps_are_read_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
