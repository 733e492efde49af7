#include "read/xctrace/xml.h"

#include <expat.h>

#include "base/bytes.h"
#include "base/utf8.h"
#include "codec/integer.h"

enum {
	CHUNK_SIZE = 1 << 17,
	MAX_TOKEN_SIZE = TML_XML_MAX_TOKEN_MIB << 20,
};

struct parser {
	struct tml_xml xml;
	XML_Parser expat;
	const struct tml_xml_handler *handler;
	void *context;
	struct tml_buf text;
	uint64_t offset; // of the next chunk
	uint64_t mended_count;
	size_t untagged_size; // of the whole chunks since the last tag
	struct tml_error *error;
};

static void parser_deinit(struct parser *parser)
{
	XML_ParserFree(parser->expat);
	tml_buf_deinit(&parser->text);
}

struct tml_error *tml_xml_error(const struct tml_xml *xml, enum tml_error_code code,
				const char *format, ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err = tml_error_vnew(code, format, args);
	va_end(args);
	unsigned long long line =
		XML_GetCurrentLineNumber(TML_CONTAINER(xml, const struct parser, xml)->expat);
	return tml_error_prefix(err, "%s: line %llu: ", xml->path, line);
}

/** Expat may call a handler or two after it is stopped, so each looks at `error` first. */
static void stop_if(struct parser *parser, struct tml_error *err)
{
	if (tml_likely(!err))
		return;
	parser->error = err;
	XML_StopParser(parser->expat, XML_FALSE);
}

static struct tml_error *start(struct parser *parser, const char *name, const char **attributes)
{
	struct tml_xml *xml = &parser->xml;
	if (++xml->depth > TML_XML_MAX_DEPTH)
		return tml_xml_error(xml, TML_ERROR_FORMAT,
				     "elements nest beyond the limit of %d; give a file that "
				     "'xctrace export' wrote",
				     TML_XML_MAX_DEPTH);
	if (xml->depth == 1 && strcmp(name, parser->handler->root) != 0)
		return tml_xml_error(
			xml, TML_ERROR_FORMAT,
			"its root is <%.80s>, not <%s>; give a file that 'xctrace export' wrote",
			name, parser->handler->root);
	return parser->handler->start(parser->context, xml, name, attributes);
}

static void on_start(void *context, const char *name, const char **attributes)
{
	struct parser *parser = context;
	if (!parser->error)
		stop_if(parser, start(parser, name, attributes));
	parser->text.size = parser->untagged_size = 0;
}

static struct tml_error *end(struct parser *parser, const char *name)
{
	struct tml_buf *text = &parser->text;
	while (text->size && tml_xml_is_space(text->data[text->size - 1]))
		text->size--;
	const char *trimmed = text->size ? tml_buf_string(text) : "";
	TML_TRY(tml_buf_check(text));
	while (tml_xml_is_space(*trimmed))
		trimmed++;
	return parser->handler->end(parser->context, &parser->xml, name, trimmed);
}

static void on_end(void *context, const char *name)
{
	struct parser *parser = context;
	if (!parser->error)
		stop_if(parser, end(parser, name));
	parser->xml.depth--;
	parser->text.size = parser->untagged_size = 0;
}

static void on_text(void *context, const char *text, int size)
{
	struct parser *parser = context;
	tml_buf_put(&parser->text, text, (size_t)size);
}

/** Entities can be declared only inside this, so none ever is. */
static void on_doctype(void *context, const char *name, const char *system_id,
		       const char *public_id, int has_subset)
{
	(void)name, (void)system_id, (void)public_id, (void)has_subset;
	struct parser *parser = context;
	stop_if(parser, tml_xml_error(&parser->xml, TML_ERROR_FORMAT,
				      "it has a DOCTYPE, which could declare entities, and xctrace "
				      "writes none; remove it, or export the file again"));
}

static struct tml_error *explain(const struct parser *parser)
{
	enum XML_Error code = XML_GetErrorCode(parser->expat);
	switch (code) {
	case XML_ERROR_NO_MEMORY:
		return tml_error_nomem();
	case XML_ERROR_NO_ELEMENTS:
	case XML_ERROR_UNCLOSED_TOKEN:
	case XML_ERROR_PARTIAL_CHAR:
		return tml_xml_damage(&parser->xml, "the file is truncated, before </%s>",
				      parser->handler->root);
	default:
		return tml_xml_damage(&parser->xml, "the XML is broken at column %llu: %s",
				      XML_GetCurrentColumnNumber(parser->expat) + 1ULL,
				      XML_ErrorString(code));
	}
}

/**
 * Replaces the bytes that are not UTF-8, since one of them in a name would end the parse. Returns
 * how much of the chunk is ready: a character that it may have cut waits for the next.
 */
static size_t mend(struct parser *parser, char *chunk, size_t size, bool is_last)
{
	size_t pos = 0;
	for (size_t end = is_last ? size : size - TML_MAX_UTF8_SIZE; pos < end;) {
		if (end - pos >= 8 && !(tml_le64(chunk + pos) & 0x8080808080808080)) {
			pos += 8;
			continue;
		}
		struct tml_character next =
			tml_utf8_peek((struct tml_text){ chunk + pos, size - pos });
		if (next.code == TML_NOT_UTF8) {
			chunk[pos] = '?';
			parser->mended_count++;
		}
		pos += next.bytes.size;
	}
	return pos;
}

static struct tml_error *feed(struct parser *parser, const struct tml_content *content)
{
	// Expat scans an unfinished tag again with each chunk, which is quadratic.
	if (parser->untagged_size > MAX_TOKEN_SIZE)
		return tml_xml_error(&parser->xml, TML_ERROR_FORMAT,
				     "a tag or a text exceeds the limit of %d MiB; give a file "
				     "that 'xctrace export' wrote",
				     TML_XML_MAX_TOKEN_MIB);
	char *chunk = XML_GetBuffer(parser->expat, CHUNK_SIZE);
	if (!chunk)
		return tml_error_nomem();
	size_t size = (size_t)TML_MIN(content->size - parser->offset, CHUNK_SIZE);
	bool is_last = parser->offset + size == content->size;
	TML_TRY(tml_content_read(content, parser->offset, chunk, size));
	size = mend(parser, chunk, size, is_last);
	parser->offset += size;
	parser->untagged_size += size;
	if (XML_ParseBuffer(parser->expat, (int)size, is_last) == XML_STATUS_OK)
		return NULL;
	return parser->error ? parser->error : explain(parser);
}

struct tml_error *tml_xml_parse(const struct tml_content *content,
				const struct tml_options *options, struct tml_profile *profile,
				const struct tml_xml_handler *handler, void *context)
{
	// A content is UTF-8 by now, whatever its declaration says.
	TML_AUTO(parser_deinit)
	struct parser parser = {
		{ .path = content->path }, XML_ParserCreate("UTF-8"), handler, .context = context
	};
	if (!parser.expat)
		return tml_error_nomem();
	XML_SetUserData(parser.expat, &parser);
	XML_SetElementHandler(parser.expat, on_start, on_end);
	XML_SetCharacterDataHandler(parser.expat, on_text);
	XML_SetStartDoctypeDeclHandler(parser.expat, on_doctype);
	struct tml_error *err;
	do {
		TML_TRY(tml_progress(&options->monitor, "reading", parser.offset, content->size));
		err = feed(&parser, content);
	} while (!err && parser.offset < content->size);
	TML_TRY(parser.error ? err : tml_profile_damage(profile, options, err));
	if (parser.mended_count)
		tml_warn(&options->monitor, "%s: it is not all UTF-8, so '?' stands for %s byte%s",
			 content->path, tml_count_label(parser.mended_count).text,
			 tml_plural(parser.mended_count));
	return tml_progress(&options->monitor, "reading", content->size, content->size);
}

bool tml_xml_take_number(const char **pos, uint64_t *ret)
{
	const char *c = *pos;
	uint64_t number = 0;
	for (; *c >= '0' && *c <= '9'; c++) {
		if (!tml_integer_push_digit(&number, 10, (unsigned)(*c - '0')))
			return false;
	}
	bool has_digits = c != *pos;
	*pos = c;
	*ret = number;
	return has_digits;
}

bool tml_xml_number(const char *text, uint64_t *ret)
{
	return text && tml_xml_take_number(&text, ret) && !*text && *ret <= INT64_MAX;
}
