#include "read/oak/reader.h"

#include "read/oak/report.h"

#define SPACES " \t\r\n"

enum {
	MAX_SIZE_MIB = 1024
};

static enum tml_match sniff(struct tml_text head)
{
	static const char *const keys[] = { "\"projectMetaData\"", "\"executionDetails\"",
					    "\"globalIndex\"", "\"reportVersion\"" };
	if (tml_oak_is_binary(head))
		return TML_MATCH_SURE;
	const char *start = tml_after_prefix(head.data + strspn(head.data, SPACES), "{");
	enum tml_match match = TML_MATCH_NO;
	for (size_t i = 0; start && i < TML_COUNT(keys); i++) {
		const char *key = strstr(start, keys[i]);
		if (key == start + strspn(start, SPACES))
			return TML_MATCH_SURE;
		const char *after = key ? key + strlen(keys[i]) : "";
		if (after[strspn(after, SPACES)] == ':')
			match = TML_MATCH_MAYBE;
	}
	return match;
}

static struct tml_error *read_oak(const struct tml_content *content,
				  const struct tml_options *options, struct tml_profile *profile)
{
	if (content->size > (uint64_t)MAX_SIZE_MIB << 20)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d MiB; give the reports that it "
				     "was merged from, with --with",
				     content->path, MAX_SIZE_MIB);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_append(content, 0, SIZE_MAX, &text));
	TML_AUTO(tml_oak_reader_deinit)
	struct tml_oak_reader reader = { .document = { content->path, tml_buf_text(&text) },
					 .options = options,
					 .profile = profile };
	TML_TRY(tml_oak_is_binary(reader.document.text) ? tml_oak_read_binary(&reader)
							: tml_oak_read_json(&reader));
	return tml_oak_finish(&reader);
}

const struct tml_profile_format tml_oak_format = { .name = "oak",
						   .sniff = sniff,
						   .read = read_oak };
