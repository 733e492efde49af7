// The binary form, as docs/formats/oak.md sets it out. A dangling id or a negative cost spoils one
// node; any other damage ends the reading.
#include <inttypes.h>
#include <math.h>

#include "base/bytes.h"
#include "read/oak/report.h"

enum {
	MAGIC_SIZE = sizeof(TML_OAK_MAGIC) - 1,
	ENTRY_HEAD_SIZE = 5, // a key and a tag
	LEAST_ENTRY_SIZE = ENTRY_HEAD_SIZE + 4,
};

/** No sensor comes near it, and sums of such values cannot overflow. */
static const double max_millijoules = 1e18;

struct parser {
	struct tml_oak_reader *reader;
	size_t offset;
	struct tml_oak_header header;
};

/** Skips the damage of one node, if the user salvages. Else it ends the reading like any other. */
static struct tml_error *go_on(struct tml_oak_reader *reader, struct tml_error *err)
{
	return reader->options->salvage ? tml_oak_skip(reader, err) : err;
}

static size_t left(const struct parser *parser)
{
	return parser->reader->document.text.size - parser->offset;
}

static struct tml_error *take(struct parser *parser, size_t size, const char **ret)
{
	*ret = parser->reader->document.text.data + parser->offset;
	if (size > left(parser))
		return tml_oak_damaged(parser->reader, parser->offset,
				       "the report ends early: %zu byte%s needed, %zu left", size,
				       tml_plural(size), left(parser));
	parser->offset += size;
	return NULL;
}

/** Takes an integer of 1, 2 or 4 bytes. */
static struct tml_error *take_uint(struct parser *parser, size_t size, uint32_t *ret)
{
	const char *bytes;
	TML_TRY(take(parser, size, &bytes));
	*ret = size == 1 ? (uint8_t)*bytes : size == 2 ? tml_le16(bytes) : tml_le32(bytes);
	return NULL;
}

static struct tml_error *take_string(struct parser *parser, size_t count_size, struct tml_text *ret)
{
	uint32_t size;
	TML_TRY(take_uint(parser, count_size, &size));
	ret->size = size;
	return take(parser, size, &ret->data);
}

static struct tml_error *take_json(struct parser *parser, size_t count_size, const char *name,
				   const struct tml_json **ret)
{
	struct tml_oak_reader *reader = parser->reader;
	struct tml_text text;
	TML_TRY(take_string(parser, count_size, &text));
	size_t begin = parser->offset - text.size;
	struct tml_json *json;
	TML_AUTO(tml_error_drop)
	struct tml_error *err =
		tml_json_parse(&reader->document, begin, parser->offset, &reader->arena, &json);
	if (err && tml_error_code(err) != TML_ERROR_DAMAGED)
		return tml_error_suffix(TML_TAKE(err), "; check its %s", name);
	if (err || json->kind != TML_JSON_OBJECT)
		return tml_oak_damaged(reader, begin, "its %s is no JSON object", name);
	*ret = json;
	return NULL;
}

static struct tml_error *take_count(struct parser *parser, uint32_t *ret)
{
	TML_TRY(take_uint(parser, 4, ret));
	// When salvaging, the entries that are left of a file that was cut short still count.
	if (*ret <= left(parser) / LEAST_ENTRY_SIZE || parser->reader->options->salvage)
		return NULL;
	return tml_oak_damaged(parser->reader, parser->offset - 4,
			       "the report ends early: a map has %" PRIu32
			       " entries, but only %zu bytes are left",
			       *ret, left(parser));
}

static struct tml_error *take_key(struct parser *parser, uint8_t tag, uint32_t *ret)
{
	const char *head;
	TML_TRY(take(parser, ENTRY_HEAD_SIZE, &head));
	*ret = tml_le32(head);
	if ((uint8_t)head[4] == tag)
		return NULL;
	return tml_oak_damaged(parser->reader, parser->offset - 1,
			       "an entry of a map has the tag %u, not %u", (uint8_t)head[4], tag);
}

/** Takes the key of an entry, and the id that its structure starts with. */
static struct tml_error *take_id(struct parser *parser, uint32_t *ret)
{
	uint32_t key;
	TML_TRY(take_key(parser, TML_OAK_TAG_STRUCTURE, &key));
	TML_TRY(take_uint(parser, 4, ret));
	if (key == *ret)
		return NULL;
	return tml_oak_damaged(parser->reader, parser->offset - 4,
			       "the id %" PRIu32 " is filed under the key %" PRIu32, *ret, key);
}

static struct tml_error *take_field(struct parser *parser, size_t field, __int128 *ret)
{
	if (field < TML_OAK_FIRST_ENERGY) {
		uint32_t count;
		TML_TRY(take_uint(parser, 4, &count));
		*ret = (__int128)count * (field == TML_OAK_HITS ? 1 : TML_OAK_NS_PER_US);
		return NULL;
	}
	const char *bytes;
	TML_TRY(take(parser, sizeof(double), &bytes));
	uint64_t bits = tml_le64(bytes);
	double millijoules;
	memcpy(&millijoules, &bits, sizeof(bits));
	if (!(fabs(millijoules) <= max_millijoules))
		return tml_oak_damaged(parser->reader, parser->offset - sizeof(double),
				       "its %s is no possible energy",
				       tml_oak_field_name(TML_OAK_0_1_5, field));
	*ret = (__int128)roundl((long double)millijoules * TML_OAK_PJ_PER_MJ);
	return NULL;
}

static struct tml_error *take_values(struct parser *parser, struct tml_oak_values *ret)
{
	*ret = (struct tml_oak_values){ 0 };
	for (size_t first = 0;; first += TML_OAK_FIELDS_PER_MASK) {
		uint32_t mask;
		TML_TRY(take_uint(parser, 2, &mask));
		if (first && mask >> (TML_OAK_FIELD_COUNT - first))
			return tml_oak_damaged(parser->reader, parser->offset - 2,
					       "a node has values of an unknown kind");
		for (size_t i = 0; i < TML_OAK_FIELDS_PER_MASK; i++) {
			if (mask >> i & 1)
				TML_TRY(take_field(parser, first + i, &ret->fields[first + i]));
		}
		if (!(mask >> TML_OAK_FIELDS_PER_MASK))
			return NULL;
	}
}

/** Takes all but the name of a node, whose `map` is set. */
static struct tml_error *take_node(struct parser *parser, bool is_reference,
				   struct tml_oak_node *node, uint32_t *ret_id)
{
	node->offset = parser->offset;
	uint32_t type;
	TML_TRY(take_id(parser, ret_id));
	TML_TRY(take_uint(parser, 4, &type));
	if (type >= TML_OAK_REFERENCE + TML_OAK_MAP_COUNT ||
	    (type >= TML_OAK_REFERENCE) != is_reference)
		return tml_oak_damaged(parser->reader, parser->offset - 4,
				       "%" PRIu32 " is not the type of a %s", type,
				       is_reference ? "reference" : "function");
	return take_values(parser, &node->values);
}

static struct tml_error *read_references(struct parser *parser, uint32_t account,
					 enum tml_oak_map map)
{
	struct tml_oak_reader *reader = parser->reader;
	uint32_t count, id;
	TML_TRY(take_count(parser, &count));
	for (struct tml_oak_node node = { .map = map }; count; count--) {
		TML_TRY(take_node(parser, true, &node, &id));
		struct tml_error *err =
			tml_oak_find(reader, node.offset, TML_OAK_LEVEL_FUNCTION, id, &node.name);
		TML_TRY(go_on(reader, err ? err : tml_oak_add_reference(reader, account, &node)));
	}
	return NULL;
}

static struct tml_error *read_function(struct parser *parser, uint32_t context,
				       enum tml_oak_map map)
{
	struct tml_oak_reader *reader = parser->reader;
	struct tml_oak_node node = { .map = map };
	uint32_t id, account = TML_OAK_NO_ACCOUNT;
	TML_TRY(take_node(parser, false, &node, &id));
	struct tml_error *err =
		tml_oak_find(reader, node.offset, TML_OAK_LEVEL_FUNCTION, id, &node.name);
	TML_TRY(go_on(reader, err ? err : tml_oak_add_function(reader, context, &node, &account)));
	for (enum tml_oak_map calls = 0; calls < TML_OAK_MAP_COUNT; calls++)
		TML_TRY(read_references(parser, account, calls));
	return NULL;
}

static struct tml_error *read_sources(struct parser *parser, uint32_t context, enum tml_oak_map map)
{
	uint32_t files, functions, id;
	TML_TRY(take_count(parser, &files));
	for (; files; files--) {
		size_t offset = parser->offset;
		struct tml_oak_name name;
		TML_TRY(take_id(parser, &id));
		TML_TRY(go_on(parser->reader,
			      tml_oak_find(parser->reader, offset, TML_OAK_LEVEL_FILE, id, &name)));
		TML_TRY(take_count(parser, &functions));
		for (; functions; functions--)
			TML_TRY(read_function(parser, context, map));
	}
	return NULL;
}

/** It led from original files to compiled ones, and no later version has a place for it. */
static struct tml_error *skip_intern_mapping(struct parser *parser)
{
	uint32_t count, id;
	TML_TRY(take_count(parser, &count));
	for (; count; count--) {
		TML_TRY(take_key(parser, TML_OAK_TAG_NUMBER, &id));
		TML_TRY(take_uint(parser, 4, &id));
	}
	return NULL;
}

static struct tml_error *take_version(struct parser *parser, struct tml_text *ret_text,
				      enum tml_oak_layout *ret)
{
	size_t offset = parser->offset;
	TML_TRY(take_string(parser, 2, ret_text));
	return tml_oak_check_version(parser->reader, offset, *ret_text, ret);
}

static struct tml_error *read_report_head(struct parser *parser, bool is_top)
{
	struct tml_oak_header header = parser->header;
	enum tml_oak_layout layout;
	const char *flags; // kind, type and hasRoot
	TML_TRY(take_version(parser, &header.version, &layout));
	TML_TRY(take(parser, 3, &flags));
	header.is_merged = flags[0];
	if (flags[2])
		TML_TRY(take_string(parser, 2, &header.root));
	struct tml_oak_values headless = { 0 };
	if (layout >= TML_OAK_0_1_4)
		TML_TRY(take_values(parser, &headless));
	if (layout <= TML_OAK_0_1_4)
		TML_TRY(skip_intern_mapping(parser));
	if (!is_top)
		return NULL;
	parser->reader->layout = layout;
	tml_oak_add_headless(parser->reader, &headless);
	return tml_oak_add_header(parser->reader, &header);
}

static struct tml_error *read_report(struct parser *parser, uint32_t context, size_t depth)
{
	struct tml_oak_reader *reader = parser->reader;
	struct tml_ledger *ledger = &reader->profile->ledger;
	TML_TRY(read_sources(parser, context, TML_OAK_INTERN));
	TML_TRY(read_sources(parser, context, TML_OAK_LANG_INTERNAL));
	uint32_t count, id;
	TML_TRY(take_count(parser, &count));
	for (; count; count--) {
		size_t offset = parser->offset;
		struct tml_oak_name name;
		struct tml_text repeated; // the name and the version, which the index has too
		TML_TRY(tml_oak_check_nesting(reader, offset, depth + 1));
		TML_TRY(take_key(parser, TML_OAK_TAG_STRUCTURE, &id));
		TML_TRY(tml_oak_find(reader, offset, TML_OAK_LEVEL_MODULE, id, &name));
		TML_TRY(take_string(parser, 2, &repeated));
		TML_TRY(take_string(parser, 2, &repeated));
		TML_TRY(read_report_head(parser, false));
		struct tml_context inner = { context,
					     tml_ledger_add_package(ledger, name.package) };
		TML_TRY(read_report(parser, tml_ledger_add_context(ledger, inner), depth + 1));
	}
	return NULL;
}

static bool has_magic(struct tml_text text)
{
	return text.size >= MAGIC_SIZE && memcmp(text.data, TML_OAK_MAGIC, MAGIC_SIZE) == 0;
}

bool tml_oak_is_binary(struct tml_text head)
{
	if (has_magic(head))
		return true;
	// Up to 0.1.0, it starts with two strings that each hold a JSON object.
	size_t second = head.size > 2 ? 2 + (size_t)tml_le16(head.data) : head.size;
	return second + 2 < head.size && tml_after_prefix(head.data + 2, "{\"") &&
	       head.data[second - 1] == '}' &&
	       tml_after_prefix(head.data + second + 2, "{\"projectID\"");
}

struct tml_error *tml_oak_read_binary(struct tml_oak_reader *reader)
{
	struct parser parser = { .reader = reader };
	if (has_magic(reader->document.text)) {
		parser.offset = MAGIC_SIZE;
		TML_TRY(take_version(&parser, &parser.header.version, &reader->layout));
	}
	const struct tml_json *index;
	TML_TRY(take_json(&parser, 2, "executionDetails", &parser.header.details));
	TML_TRY(take_json(&parser, 2, "projectMetaData", &parser.header.project));
	TML_TRY(take_json(&parser, 4, "globalIndex", &index));
	TML_TRY(read_report_head(&parser, true));
	TML_TRY(tml_oak_read_index(reader, index));

	struct tml_error *err = read_report(&parser, 0, 0);
	if (!err && left(&parser))
		err = tml_oak_damaged(reader, parser.offset, "the file goes on after the report");
	return tml_oak_skip(reader, err);
}
