#include "profile/identify/source_map.h"

#include "codec/json.h"
#include "profile/identify/paths.h"

#define URL_KEY "sourceMappingURL="

enum field {
	COLUMN,
	SOURCE,
	ORIGINAL_LINE,
	ORIGINAL_COLUMN,
	NAME,
	FIELD_COUNT,
};

struct reader {
	const struct tml_document *document;
	struct tml_source_map *map;
};

static bool is_blank(char c)
{
	return (unsigned char)c <= ' ';
}

static bool is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

/** Whether the URL_KEY at @p key, with @p url after it, is in a comment and not in a string. */
static bool is_comment(struct tml_text script, const char *key, struct tml_text url)
{
	if (key - script.data < 4 ||
	    (memcmp(key - 4, "//# ", 4) != 0 && memcmp(key - 4, "//@ ", 4) != 0))
		return false;
	const char *next = url.data + url.size, *end = script.data + script.size;
	if (next < end && !is_blank(*next)) // a quote
		return false;
	if (key - 4 == script.data || is_line_end(key[-5]))
		return true;
	// After code, only the script's last words count, and an apostrophe tells a string.
	while (next < end && is_blank(*next))
		next++;
	return next == end && !memchr(url.data, '\'', url.size);
}

struct tml_text tml_source_map_url(struct tml_text script)
{
	const char *at = script.data, *end = at + script.size;
	struct tml_text last = tml_text_of("");
	for (const char *key; (key = memmem(at, end - at, URL_KEY, strlen(URL_KEY)));) {
		struct tml_text url = { key + strlen(URL_KEY), 0 };
		for (at = url.data;
		     at < end && *at && !is_line_end(*at) && *at != '"' && *at != '`'; at++)
			url.size = is_blank(*at) ? url.size : (size_t)(at + 1 - url.data);
		if (url.size && is_comment(script, key, url))
			last = url;
	}
	return last;
}

/** -1 if @p c is no digit. */
static int base64_digit(char c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A';
	if (c >= 'a' && c <= 'z')
		return c - 'a' + 26;
	if (c >= '0' && c <= '9')
		return c - '0' + 52;
	return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool tml_data_url_decode(const char *url, struct tml_buf *buf)
{
	const char *comma = strchr(url, ',');
	char *out = comma ? tml_buf_reserve(buf, strlen(comma)) : NULL;
	if (!out)
		return comma;
	if (!memmem(url, comma + 1 - url, ";base64,", strlen(";base64,"))) {
		memcpy(out, comma + 1, strlen(comma + 1) + 1);
		tml_url_unescape(out);
		buf->size += strlen(out);
		return true;
	}
	uint32_t bits = 0, bit_count = 0;
	for (const char *c = comma + 1; *c && *c != '='; c++) {
		int digit = base64_digit(*c);
		if (digit < 0)
			return false;
		bits = (bits & 0xff) << 6 | (uint32_t)digit;
		bit_count += 6;
		if (bit_count >= 8)
			*out++ = (char)(bits >> (bit_count -= 8));
	}
	tml_buf_commit(buf, out);
	return true;
}

static struct tml_error *damage(const struct reader *reader, const struct tml_json *place,
				const char *cause)
{
	return tml_document_error(reader->document, place->offset, TML_ERROR_DAMAGED, "%s", cause);
}

/** Adds the base64 VLQ at @p cursor to @p value, which must remain a natural 32-bit number. */
static bool add_vlq(const char **cursor, int64_t *value)
{
	int64_t bits = 0;
	for (int shift = 0; shift <= 30; shift += 5) {
		int digit = base64_digit(**cursor);
		if (digit < 0)
			return false;
		++*cursor;
		bits |= (int64_t)(digit & 31) << shift;
		if (!(digit & 32)) {
			*value += bits & 1 ? -(bits >> 1) : bits >> 1;
			return *value >= 0 && *value <= INT32_MAX;
		}
	}
	return false;
}

/** Where @p position is, in a section that begins at @p start. Far beyond any file, it wraps. */
static struct tml_position shifted(struct tml_position start, struct tml_position position)
{
	return (struct tml_position){ start.line + position.line,
				      (position.line ? 0 : start.column) + position.column };
}

static struct tml_error *read_mappings(const struct reader *reader, const struct tml_json *mappings,
				       struct tml_position start, size_t first_source)
{
	struct tml_source_map *map = reader->map;
	int64_t fields[FIELD_COUNT] = { 0 };
	uint32_t line = 0;
	const char *text = mappings->text.data, *end = text + mappings->text.size;
	for (const char *c = text; c < end;) {
		if (*c == ';' || *c == ',') {
			line += *c == ';';
			fields[COLUMN] = *c++ == ';' ? 0 : fields[COLUMN];
			continue;
		}
		const char *first = c;
		size_t count = 0;
		bool is_valid = true;
		for (; is_valid && c < end && *c != ',' && *c != ';'; count++)
			is_valid = count < FIELD_COUNT && add_vlq(&c, &fields[count]);
		size_t source = first_source + (size_t)fields[SOURCE];
		if (!is_valid || (count > 1 && (count < NAME || source >= map->sources.count)))
			return tml_document_error(
				reader->document, mappings->offset, TML_ERROR_DAMAGED,
				"`mappings` has a bad segment at its character %td",
				first - text + 1);
		struct tml_map_segment segment = {
			.generated = shifted(start, (struct tml_position){ line, fields[COLUMN] }),
			.original = { fields[ORIGINAL_LINE], fields[ORIGINAL_COLUMN] },
			.source =
				count > 1 && map->sources.data[source].url ? source : TML_NO_SOURCE,
		};
		if (!tml_vec_push(&map->segments, segment))
			return tml_error_nomem();
	}
	return NULL;
}

static bool is_kind(const struct tml_json *value, enum tml_json_kind kind)
{
	return value && value->kind == kind;
}

static struct tml_error *read_sources(const struct reader *reader, const struct tml_json *object,
				      const struct tml_json *sources)
{
	const struct tml_json *root = tml_json_get(object, "sourceRoot");
	const char *prefix = is_kind(root, TML_JSON_STRING) ? root->text.data : "";
	const char *slash = !*prefix || tml_has_suffix(prefix, "/") ? "" : "/";
	const struct tml_json *content = tml_json_get(object, "sourcesContent");
	content = is_kind(content, TML_JSON_ARRAY) ? content->first : NULL;
	for (const struct tml_json *url = sources->first; url; url = url->next) {
		struct tml_map_source source = { 0 };
		if (is_kind(url, TML_JSON_STRING)) {
			source.url = tml_path_is_absolute(url->text.data)
					     ? url->text.data
					     : tml_arena_printf(&reader->map->arena, "%s%s%s",
								prefix, slash, url->text.data);
			if (!source.url)
				return tml_error_nomem();
		}
		if (content && content->kind == TML_JSON_STRING)
			source.content = content->text;
		content = content ? content->next : NULL;
		if (!tml_vec_push(&reader->map->sources, source))
			return tml_error_nomem();
	}
	return NULL;
}

static bool read_natural(const struct tml_json *object, const char *key, uint32_t *ret)
{
	const struct tml_json *value = tml_json_get(object, key);
	__int128 number;
	if (!is_kind(value, TML_JSON_INTEGER) || !tml_json_fixed(value, 0, &number))
		return false;
	*ret = (uint32_t)number;
	return number >= 0 && number <= INT32_MAX;
}

/** Sections nest no deeper than JSON does. */
static struct tml_error *read_map(const struct reader *reader, const struct tml_json *object,
				  struct tml_position start)
{
	uint32_t version;
	if (read_natural(object, "version", &version) && version != 3)
		return damage(reader, object, "the source map is not of version 3");
	const struct tml_json *sections = tml_json_get(object, "sections");
	if (!is_kind(sections, TML_JSON_ARRAY)) {
		const struct tml_json *sources = tml_json_get(object, "sources");
		const struct tml_json *mappings = tml_json_get(object, "mappings");
		if (!is_kind(sources, TML_JSON_ARRAY) || !is_kind(mappings, TML_JSON_STRING))
			return damage(reader, object,
				      "a source map needs `sources` and `mappings`");
		size_t first_source = reader->map->sources.count;
		TML_TRY(read_sources(reader, object, sources));
		return read_mappings(reader, mappings, start, first_source);
	}
	for (const struct tml_json *section = sections->first; section; section = section->next) {
		const struct tml_json *offset = tml_json_get(section, "offset");
		const struct tml_json *inner = tml_json_get(section, "map");
		struct tml_position at;
		if (!inner || !read_natural(offset, "line", &at.line) ||
		    !read_natural(offset, "column", &at.column))
			return damage(reader, section, "a section needs `offset` and `map`");
		// This ends the last segment of the section before.
		struct tml_map_segment border = { shifted(start, at), .source = TML_NO_SOURCE };
		if (!tml_vec_push(&reader->map->segments, border))
			return tml_error_nomem();
		TML_TRY(read_map(reader, inner, border.generated));
	}
	return NULL;
}

/** Of the segments at one place, the earliest original comes last and wins, as in Oaklean. */
static int compare_segments(const void *left, const void *right)
{
	const struct tml_map_segment *a = left, *b = right;
	int order = tml_position_compare(a->generated, b->generated);
	if (!order)
		order = TML_COMPARE(b->source, a->source);
	return order ? order : tml_position_compare(b->original, a->original);
}

struct tml_error *tml_source_map_parse(const struct tml_document *document,
				       struct tml_source_map *ret)
{
	struct tml_text text = document->text;
	// Servers may put a line before the JSON, so that it cannot run as a script.
	const char *start = text.size > 3 && memcmp(text.data, ")]}", 3) == 0
				    ? memchr(text.data, '\n', text.size)
				    : NULL;
	struct tml_json *top;
	TML_TRY(tml_json_parse(document, start ? start - text.data : 0, text.size, &ret->arena,
			       &top));
	TML_TRY(read_map(&(struct reader){ document, ret }, top, (struct tml_position){ 0 }));
	const struct tml_map_segment *segments = ret->segments.data;
	for (size_t i = 1; i < ret->segments.count; i++) {
		if (compare_segments(&segments[i - 1], &segments[i]) > 0) {
			tml_vec_sort(&ret->segments, compare_segments);
			break;
		}
	}
	return NULL;
}

const struct tml_map_segment *tml_source_map_find(const struct tml_source_map *map,
						  struct tml_position position)
{
	size_t low = 0, high = map->segments.count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (tml_position_compare(map->segments.data[middle].generated, position) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	const struct tml_map_segment *found = &map->segments.data[low - 1];
	return found->generated.line == position.line && found->source != TML_NO_SOURCE ? found
											: NULL;
}

void tml_source_map_deinit(struct tml_source_map *map)
{
	tml_vec_deinit(&map->segments);
	tml_vec_deinit(&map->sources);
	tml_arena_deinit(&map->arena);
}
