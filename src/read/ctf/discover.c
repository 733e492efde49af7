#include "read/ctf/discover.h"

#include <strings.h>
#include <xxhash.h>

#include "base/content.h"
#include "base/intern.h"

/** The files of one folder. */
struct folder {
	const struct tml_file *files, *end;
	const struct tml_file *metadata;
};

struct discovery {
	struct tml_ctf_traces *traces;
	// These give 1 more than a trace's index. Chunks mostly have the same metadata, byte for
	// byte.
	struct tml_map by_content, by_identity;
	struct tml_intern identities;
};

static void discovery_deinit(struct discovery *discovery)
{
	tml_map_deinit(&discovery->by_content);
	tml_map_deinit(&discovery->by_identity);
	tml_intern_deinit(&discovery->identities);
}

static struct folder folder_at(const struct tml_file *first, const struct tml_file *end)
{
	struct folder folder = { first, first, NULL };
	size_t size = tml_file_folder_size(first);
	for (; folder.end < end && tml_file_folder_size(folder.end) == size &&
	       memcmp(folder.end->path, first->path, size) == 0;
	     folder.end++) {
		// Some file systems and archivers change the case. Lower case sorts last, and wins.
		if (strcasecmp(folder.end->name, "metadata") == 0)
			folder.metadata = folder.end;
	}
	return folder;
}

static size_t class_count(const struct tml_ctf_schema *schema)
{
	size_t count = schema->stream_class_count;
	for (size_t i = 0; i < schema->stream_class_count; i++)
		count += schema->stream_classes[i].event_class_count;
	return count;
}

/** Takes over @p parsed. Sets @p ret to 1 more than the index of its trace. */
static struct tml_error *add_schema(struct discovery *discovery, struct tml_ctf_trace parsed,
				    uint64_t *ret)
{
	TML_AUTO(tml_ctf_trace_deinit) struct tml_ctf_trace spare = parsed;
	uint32_t identity = 0;
	if (parsed.schema->identity) {
		identity = tml_intern_add(&discovery->identities,
					  tml_text_of(parsed.schema->identity));
		if (!identity)
			return tml_error_nomem();
	}
	*ret = tml_map_get(&discovery->by_identity, identity);
	if (!*ret) {
		*ret = discovery->traces->list.count + 1;
		if ((identity && !tml_map_set(&discovery->by_identity, identity, *ret)) ||
		    !tml_vec_push(&discovery->traces->list, parsed))
			return tml_error_nomem();
		spare.schema = NULL;
		return NULL;
	}
	// Metadata only grows, so the fullest copy can decode every chunk.
	struct tml_ctf_trace *trace = &discovery->traces->list.data[*ret - 1];
	if (class_count(parsed.schema) > class_count(trace->schema)) {
		spare.schema = trace->schema;
		trace->schema = parsed.schema;
		trace->metadata = parsed.metadata;
	}
	return NULL;
}

/** Sets @p ret to 1 more than the index of the trace that @p file describes. */
static struct tml_error *add_metadata(struct discovery *discovery, const struct tml_file *file,
				      uint64_t *ret)
{
	if (file->size > TML_CTF_MAX_METADATA_SIZE)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d MiB; is it CTF metadata?",
				     file->path, TML_CTF_MAX_METADATA_SIZE >> 20);
	TML_AUTO_FREE char *data = malloc(file->size + 1);
	if (!data)
		return tml_error_nomem();
	TML_TRY(tml_file_read(file, 0, data, file->size));
	uint64_t content = XXH3_64bits(data, file->size);
	*ret = tml_map_get(&discovery->by_content, content);
	if (*ret)
		return NULL;

	struct tml_ctf_trace parsed = { .metadata = file };
	TML_TRY(tml_ctf_schema_parse(file->path, data, file->size, &parsed.schema));
	bool has_identity = parsed.schema->identity;
	TML_TRY(add_schema(discovery, parsed, ret));
	if (has_identity && !tml_map_set(&discovery->by_content, content, *ret))
		return tml_error_nomem();
	return NULL;
}

static struct tml_error *add_folder(struct discovery *discovery, struct folder folder)
{
	uint64_t number = 0;
	TML_TRY(add_metadata(discovery, folder.metadata, &number));
	struct tml_ctf_trace *trace = &discovery->traces->list.data[number - 1];
	for (const struct tml_file *file = folder.files; file < folder.end; file++) {
		if (file != folder.metadata && file->size && !tml_vec_push(&trace->files, file))
			return tml_error_nomem();
	}
	return NULL;
}

static int compare_traces(const void *left, const void *right)
{
	const struct tml_ctf_trace *a = left, *b = right;
	const char *a_id = a->schema->identity, *b_id = b->schema->identity;
	int order = a_id && b_id ? strcmp(a_id, b_id) : TML_COMPARE(!a_id, !b_id);
	return order ? order : strcmp(a->metadata->path, b->metadata->path);
}

/** For a folder with no `metadata`: its compressed or renamed form, if that is there. */
static const struct tml_file *disguised_metadata(struct folder folder)
{
	static const char *const names[] = { "metadata.gz",  "metadata.xz",  "metadata.zst",
					     "metadata.bz2", "metadata.txt", "metadata.tsdl" };
	for (const struct tml_file *file = folder.files; file < folder.end; file++) {
		for (size_t i = 0; i < TML_COUNT(names); i++) {
			if (strcasecmp(file->name, names[i]) == 0)
				return file;
		}
	}
	return NULL;
}

static struct tml_error *visit_folder(struct discovery *discovery, struct folder folder)
{
	if (folder.metadata)
		return add_folder(discovery, folder);
	const struct tml_file *disguised = disguised_metadata(folder);
	if (!disguised)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: a trace's files must be uncompressed, and this one called "
			     "'metadata'; restore them, or pack the whole folder as one archive",
			     disguised->path);
}

/** Makes one trace of all the files. A folder's own metadata gives way to that at @p path. */
static struct tml_error *add_capture(struct tml_ctf_traces *traces, const struct tml_input *input,
				     const char *path)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_load(path, TML_CTF_MAX_METADATA_SIZE >> 20, &text));
	traces->given = (struct tml_file){ path, basename(path), text.size,
					   .stamp = XXH3_64bits(text.data, text.size) };
	if (!tml_vec_push(&traces->list, (struct tml_ctf_trace){ .metadata = &traces->given }))
		return tml_error_nomem();
	struct tml_ctf_trace *trace = traces->list.data;
	TML_TRY(tml_ctf_schema_parse(path, text.data, text.size, &trace->schema));
	for (size_t i = 0; i < input->file_count; i++) {
		const struct tml_file *file = &input->files[i];
		bool is_metadata = strcmp(file->name, traces->given.name) == 0 ||
				   strcasecmp(file->name, "metadata") == 0;
		if (file->size && !is_metadata && !tml_vec_push(&trace->files, file))
			return tml_error_nomem();
	}
	return NULL;
}

static bool is_salvageable(const struct tml_error *err)
{
	return tml_error_code(err) == TML_ERROR_DAMAGED || tml_error_code(err) == TML_ERROR_FORMAT;
}

struct tml_error *tml_ctf_discover(const struct tml_input *input, const struct tml_options *options,
				   struct tml_ctf_traces *ret)
{
	TML_AUTO(discovery_deinit) struct discovery discovery = { .traces = ret };
	if (options->metadata)
		return add_capture(ret, input, options->metadata);
	TML_AUTO(tml_error_drop) struct tml_error *first_failure = NULL;
	const struct tml_file *end = input->files + input->file_count;
	for (const struct tml_file *file = input->files; file < end;) {
		struct folder folder = folder_at(file, end);
		file = folder.end;
		TML_AUTO(tml_error_drop) struct tml_error *err = visit_folder(&discovery, folder);
		if (!err)
			continue;
		if (!is_salvageable(err))
			return TML_TAKE(err);
		if (!first_failure)
			first_failure = TML_TAKE(err);
		else if (options->salvage)
			tml_warn(&options->monitor, "%s; skipped this trace",
				 tml_error_message(err));
	}
	if (first_failure && !ret->list.count)
		return TML_TAKE(first_failure);
	if (first_failure && !options->salvage)
		return tml_error_suffix(TML_TAKE(first_failure),
					"; use --salvage to read the other traces without it");
	if (first_failure)
		tml_warn(&options->monitor, "%s; skipped this trace",
			 tml_error_message(first_failure));
	tml_vec_sort(&ret->list, compare_traces);
	return NULL;
}

void tml_ctf_traces_deinit(struct tml_ctf_traces *traces)
{
	tml_vec_each(trace, &traces->list)
		tml_ctf_trace_deinit(trace);
	tml_vec_deinit(&traces->list);
}
