/* Tells by its content what a metadata file holds, and hands it to the right parser. */
#include "read/ctf/metadata/schema.h"

#include "read/ctf/metadata/draft.h"
#include "read/ctf/metadata/packets.h"

/** Names what editors and archivers make of a metadata file. */
static struct tml_error *refuse_foreign(const struct tml_document *document)
{
	static const char utf16[] = "in UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'";
	static const struct {
		const char *magic, *problem;
	} kinds[] = {
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
		{ "\x1f\x8b", "compressed with gzip; decompress the trace's files" },
		{ "\xfd"
		  "7zXZ",
		  "compressed with xz; decompress the trace's files" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; decompress the trace's files" },
	};
	struct tml_text text = document->text;
	const char *problem = NULL;
	for (size_t i = 0; i < TML_COUNT(kinds); i++) {
		if (tml_text_starts_with(text, kinds[i].magic))
			problem = kinds[i].problem;
	}
	// With no byte order mark, every other byte is zero.
	if (text.size >= 4 && !text.data[0] != !text.data[1] && !text.data[0] == !text.data[2] &&
	    !text.data[1] == !text.data[3])
		problem = utf16;
	if (!problem)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT, "%s: the metadata is %s", document->path, problem);
}

static struct tml_error *parse_text(struct tml_ctf_draft *draft)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct tml_text *text = &draft->document.text;
	TML_TRY(refuse_foreign(&draft->document));
	if (tml_text_starts_with(*text, byte_order_mark)) {
		text->data += strlen(byte_order_mark);
		text->size -= strlen(byte_order_mark);
	}
	size_t first = 0;
	while (first < text->size && (!text->data[first] || strchr(" \t\r\n", text->data[first])))
		first++;
	if (first == text->size)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s: the metadata is empty" TML_CTF_REMEDY_UNFLUSHED,
				     draft->document.path);
	bool json = text->data[first] == TML_CTF_RECORD_SEPARATOR || text->data[first] == '{';
	draft->schema->major = json ? 2 : 1;
	return json ? tml_ctf2_parse(draft) : tml_tsdl_parse(draft);
}

struct tml_error *tml_ctf_schema_parse(const char *path, const void *data, size_t size,
				       struct tml_ctf_schema **ret)
{
	if (size > TML_CTF_MAX_METADATA_SIZE)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: the metadata is larger than %d MiB; record fewer kinds of events",
			path, TML_CTF_MAX_METADATA_SIZE >> 20);
	TML_AUTO(tml_buf_deinit) struct tml_buf joined = { 0 };
	TML_AUTO(tml_ctf_draft_deinit)
	struct tml_ctf_draft draft = {
		.document = { path, { data, size } },
		.schema = calloc(1, sizeof(*draft.schema)),
	};
	if (!draft.schema)
		return tml_error_nomem();
	if (tml_ctf_is_packetized(draft.document.text)) {
		TML_TRY(tml_ctf_join_packets(path, draft.document.text, &joined));
		draft.document.text = tml_buf_text(&joined);
	}
	TML_TRY(parse_text(&draft));
	TML_TRY(tml_ctf_assemble(&draft));
	draft.schema->arena = *tml_ctf_arena(&draft);
	*tml_ctf_arena(&draft) = (struct tml_arena){ 0 };
	*ret = TML_TAKE(draft.schema);
	return NULL;
}

void tml_ctf_schema_destroy(struct tml_ctf_schema *schema)
{
	if (!schema)
		return;
	tml_arena_deinit(&schema->arena);
	free(schema);
}
