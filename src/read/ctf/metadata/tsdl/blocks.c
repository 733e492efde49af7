/* The blocks at the top level: trace, env, clock, stream, event and callsite. */
#include <inttypes.h>

#include "base/units.h"
#include "read/ctf/metadata/tsdl/attributes.h"

enum {
	UUID_SIZE = 16,
	UUID_TEXT_SIZE = 36,
};

/** @param[out] ret_text In lower case. */
static struct tml_error *read_uuid(struct tml_tsdl *parser, const struct tml_tsdl_attribute *given,
				   uint8_t ret[UUID_SIZE], const char **ret_text)
{
	static const char pattern[UUID_TEXT_SIZE + 1] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
	char text[UUID_TEXT_SIZE];
	bool valid = given->text.size == UUID_TEXT_SIZE;
	memset(ret, 0, UUID_SIZE);
	for (size_t i = 0, digits = 0; valid && i < UUID_TEXT_SIZE; i++) {
		unsigned digit = tml_digit_value(given->text.data[i]);
		text[i] = (char)(given->text.data[i] | ' ');
		valid = pattern[i] == '-' ? given->text.data[i] == '-' : digit < 16;
		if (pattern[i] != '-') {
			ret[digits / 2] = (uint8_t)(ret[digits / 2] << 4 | digit);
			digits++;
		}
	}
	if (!valid)
		return tml_tsdl_bad_value(parser, given,
					  "32 hexadecimal digits, grouped 8-4-4-4-12");
	*ret_text = tml_arena_copy(tml_ctf_arena(parser->draft), text, sizeof(text));
	return *ret_text ? NULL : tml_error_nomem();
}

/** Returns a value as text that the schema can keep, or NULL. */
static const char *keep_text(struct tml_tsdl *parser, const struct tml_tsdl_attribute *given)
{
	if (given->forms == TML_TSDL_QUOTED)
		return given->text.data;
	if (given->forms == TML_TSDL_NAME)
		return tml_arena_copy(tml_ctf_arena(parser->draft), given->text.data,
				      given->text.size);
	return tml_ctf_decimal(parser->draft, given->integer);
}

static struct tml_error *read_trace(struct tml_tsdl *parser, uint32_t offset)
{
	enum {
		MAJOR,
		MINOR,
		ORDER,
		UUID,
		HEADER,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[MAJOR] = { "major", TML_TSDL_UNSIGNED | TML_TSDL_REQUIRED },
		[MINOR] = { "minor", TML_TSDL_UNSIGNED | TML_TSDL_REQUIRED },
		[ORDER] = { "byte_order", TML_TSDL_CHOICE | TML_TSDL_REQUIRED },
		[UUID] = { "uuid", TML_TSDL_TEXT },
		[HEADER] = { "packet.header", TML_TSDL_TYPE },
	};
	struct tml_ctf_draft *draft = parser->draft;
	if (parser->has_trace)
		return tml_ctf_invalid(draft, offset, "there is a second trace block");
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	uint64_t major = given[MAJOR].integer.bits, minor = given[MINOR].integer.bits;
	if (major != 1 || minor != 8)
		return tml_document_error(&draft->document, given[MAJOR].offset, TML_ERROR_FORMAT,
					  "the metadata is TSDL of CTF %" PRIu64
					  ".%" PRIu64 TML_CTF_REMEDY_VERSION,
					  major, minor);
	int order;
	TML_TRY(tml_tsdl_choose(parser, &given[ORDER], tml_tsdl_byte_orders, &order));
	if (order == TML_TSDL_NATIVE)
		return tml_tsdl_bad_value(parser, &given[ORDER], "le or be in the trace block");
	parser->has_trace = true;
	parser->big_endian = order == TML_TSDL_BIG;
	draft->packet_header = given[HEADER].type;
	draft->schema->has_uuid = given[UUID].forms;
	if (!given[UUID].forms)
		return NULL;
	return read_uuid(parser, &given[UUID], draft->schema->uuid, &draft->schema->identity);
}

static struct tml_error *read_entry(struct tml_tsdl *parser)
{
	struct tml_tsdl_attribute given;
	TML_TRY(tml_tsdl_read_attribute(parser, &given));
	if (given.forms & TML_TSDL_TYPE)
		return tml_tsdl_bad_value(parser, &given, "an integer or a string");
	uint32_t name;
	TML_TRY(tml_ctf_intern(parser->draft, given.name, &name));
	tml_map_remove(&parser->lengths, name);
	if (given.forms == (TML_TSDL_UNSIGNED | TML_TSDL_SIGNED) &&
	    !tml_map_set(&parser->lengths, name, given.integer.bits + 1))
		return tml_error_nomem();
	const char *value = keep_text(parser, &given);
	return value ? tml_ctf_set_property(parser->draft, name, value) : tml_error_nomem();
}

static struct tml_error *read_env(struct tml_tsdl *parser, uint32_t offset)
{
	(void)offset;
	TML_TRY(tml_tsdl_expect(parser, '{'));
	while (!tml_tsdl_accept(parser, '}')) {
		if (!tml_tsdl_accept(parser, ';'))
			TML_TRY(read_entry(parser));
	}
	return NULL;
}

static struct tml_error *read_clock(struct tml_tsdl *parser, uint32_t offset)
{
	enum {
		NAME,
		UUID,
		FREQUENCY,
		SECONDS,
		CYCLES,
		ABSOLUTE,
		DESCRIPTION,
		PRECISION,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[NAME] = { "name", TML_TSDL_TEXT | TML_TSDL_REQUIRED },
		[UUID] = { "uuid", TML_TSDL_TEXT },
		[FREQUENCY] = { "freq", TML_TSDL_UNSIGNED },
		[SECONDS] = { "offset_s", TML_TSDL_SIGNED },
		[CYCLES] = { "offset", TML_TSDL_UNSIGNED },
		[ABSOLUTE] = { "absolute", TML_TSDL_CHOICE },
		[DESCRIPTION] = { "description", TML_TSDL_TEXT },
		[PRECISION] = { "precision", TML_TSDL_UNSIGNED },
	};
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	int absolute;
	TML_TRY(tml_tsdl_choose(parser, &given[ABSOLUTE], tml_tsdl_booleans, &absolute));
	struct tml_ctf_clock clock = {
		.frequency = given[FREQUENCY].forms ? given[FREQUENCY].integer.bits : TML_NS_PER_S,
		.offset_seconds = (int64_t)given[SECONDS].integer.bits,
		.offset_cycles = given[CYCLES].integer.bits,
		.from_epoch = absolute,
	};
	uint8_t uuid[UUID_SIZE];
	if (given[UUID].forms)
		TML_TRY(read_uuid(parser, &given[UUID], uuid, &clock.identity));
	uint32_t name;
	TML_TRY(tml_ctf_intern(parser->draft, given[NAME].text, &name));
	return tml_ctf_add_clock(parser->draft, offset, name, &clock);
}

static struct tml_error *read_stream(struct tml_tsdl *parser, uint32_t offset)
{
	enum {
		ID,
		PACKET_CONTEXT,
		HEADER,
		CONTEXT,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[ID] = { "id", TML_TSDL_UNSIGNED },
		[PACKET_CONTEXT] = { "packet.context", TML_TSDL_TYPE },
		[HEADER] = { "event.header", TML_TSDL_TYPE },
		[CONTEXT] = { "event.context", TML_TSDL_TYPE },
	};
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	struct tml_ctf_draft_stream stream = {
		.id = given[ID].integer.bits,
		.packet_context = given[PACKET_CONTEXT].type,
		.event_header = given[HEADER].type,
		.common_context = given[CONTEXT].type,
		.offset = offset,
	};
	return tml_vec_push(&parser->draft->streams, stream) ? NULL : tml_error_nomem();
}

static struct tml_error *read_event(struct tml_tsdl *parser, uint32_t offset)
{
	enum {
		NAME,
		ID,
		STREAM_ID,
		FIELDS,
		CONTEXT,
		LEVEL,
		URI,
		COUNT
	};
	static const struct tml_tsdl_rule rules[COUNT] = {
		[NAME] = { "name", TML_TSDL_TEXT | TML_TSDL_REQUIRED },
		[ID] = { "id", TML_TSDL_UNSIGNED },
		[STREAM_ID] = { "stream_id", TML_TSDL_UNSIGNED },
		[FIELDS] = { "fields", TML_TSDL_TYPE },
		[CONTEXT] = { "context", TML_TSDL_TYPE },
		[LEVEL] = { "loglevel", TML_TSDL_SIGNED },
		[URI] = { "model.emf.uri", TML_TSDL_TEXT },
	};
	struct tml_tsdl_attribute given[COUNT];
	TML_TRY(tml_tsdl_read_attributes(parser, rules, COUNT, given));
	struct tml_ctf_draft_event event = {
		.id = given[ID].integer.bits,
		.name = keep_text(parser, &given[NAME]),
		.stream_id = given[STREAM_ID].integer.bits,
		.has_stream_id = given[STREAM_ID].forms,
		.specific_context = given[CONTEXT].type,
		.payload = given[FIELDS].type,
		.offset = offset,
	};
	return event.name && tml_vec_push(&parser->draft->events, event) ? NULL : tml_error_nomem();
}

static struct tml_error *skip_callsite(struct tml_tsdl *parser, uint32_t offset)
{
	(void)offset;
	return tml_tsdl_read_attributes(parser, NULL, 0, NULL);
}

static const struct block {
	const char *keyword;
	struct tml_error *(*read)(struct tml_tsdl *parser, uint32_t offset);
} blocks[] = {
	{ "event", read_event }, { "stream", read_stream }, { "trace", read_trace },
	{ "env", read_env },	 { "clock", read_clock },   { "callsite", skip_callsite },
};

static const struct block *find_block(struct tml_text word)
{
	for (size_t i = 0; i < TML_COUNT(blocks); i++) {
		if (tml_text_is(word, blocks[i].keyword))
			return &blocks[i];
	}
	return NULL;
}

bool tml_tsdl_is_block_keyword(struct tml_text word)
{
	return find_block(word);
}

struct tml_error *tml_tsdl_read_block(struct tml_tsdl *parser)
{
	uint32_t offset = (uint32_t)tml_tsdl_offset(parser);
	const struct block *block = find_block(parser->lexer.text);
	if (!block)
		return tml_tsdl_unexpected(parser, "a block or a type declaration of CTF");
	tml_tsdl_advance(&parser->lexer);
	return block->read(parser, offset);
}
