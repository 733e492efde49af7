#include "read/xctrace/reader.h"

#include "read/xctrace/table.h"

enum export_kind {
	NO_EXPORT,
	TOC,
	TABLE,
};

/** Goes by the first root tag in sight. The parser then says what is wrong with the rest. */
static enum export_kind kind_of(const char *head)
{
	if (head[strspn(head, " \t\r\n")] != '<')
		return NO_EXPORT;
	const char *toc = strstr(head, "<" TML_XCTRACE_TOC_ROOT);
	const char *table = strstr(head, "<" TML_XCTRACE_TABLE_ROOT);
	if (toc && (!table || toc < table))
		return TOC;
	// A long DOCTYPE may keep the root out of sight.
	return table || strstr(head, "<!DOCTYPE trace-") ? TABLE : NO_EXPORT;
}

static enum tml_match sniff(struct tml_text head)
{
	// In a folder that has both, the table is what the user means.
	enum export_kind kind = kind_of(head.data);
	return kind == TABLE ? TML_MATCH_SURE : kind == TOC ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

static struct tml_error *find_kind(const struct tml_content *content, enum export_kind *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	TML_TRY(tml_content_append(content, 0, TML_SNIFF_SIZE, &head));
	*ret = kind_of(head.data);
	return NULL;
}

static struct tml_error *load_toc(const struct tml_options *options, struct tml_profile *profile,
				  struct tml_xctrace_toc *ret)
{
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(&options->toc, 1, &options->monitor, &input));
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	enum export_kind kind = NO_EXPORT;
	if (input->file_count == 1) {
		TML_TRY(tml_content_open(input->files, UINT64_MAX, &options->monitor, &content));
		TML_TRY(find_kind(&content, &kind));
	}
	if (kind == TOC)
		return tml_xctrace_toc_read(&content, options, profile, ret);
	TML_TRY(tml_xctrace_refuse_bundle(input, 0, options->toc));
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: this is no table of contents; give --toc the file that 'xctrace "
			     "export --toc' writes",
			     options->toc);
}

static struct tml_error *add_samplers(struct tml_profile *profile,
				      const struct tml_xctrace_toc *toc)
{
	tml_vec_each(entry, &toc->entries) {
		if (!tml_vec_push(&profile->samplers, entry->sampler))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *read_export(const struct tml_content *content,
				     const struct tml_options *options, struct tml_profile *profile)
{
	enum export_kind kind;
	TML_TRY(find_kind(content, &kind));
	TML_AUTO(tml_xctrace_toc_deinit) struct tml_xctrace_toc toc = { 0 };
	if (kind == TOC) {
		TML_TRY(tml_xctrace_toc_read(content, options, profile, &toc));
		return add_samplers(profile, &toc);
	}
	if (options->toc)
		TML_TRY(load_toc(options, profile, &toc));
	if (!profile->samplers.count) // several tables share one --toc
		TML_TRY(add_samplers(profile, &toc));
	return tml_xctrace_table_read(content, options, options->toc ? &toc : NULL, profile);
}

const struct tml_profile_format tml_xctrace_format = { "xctrace", sniff, .read = read_export };
