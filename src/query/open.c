#include "query/open.h"

#include "base/workers.h"
#include "read/ctf/reader.h"

/** The only list of formats. */
static const struct tml_reader *const readers[] = { &tml_ctf_reader };

static void drop_input(struct tml_input **input)
{
	tml_input_close(*input);
}

static struct tml_error *nothing_found(const char *path, const struct tml_input *input)
{
	if (!input->file_count)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it holds no file; give a trace's folder", path);
	if (tml_input_find(input, path))
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: this file is no trace, nor a tar, zip or 7z archive that can be "
			"read; if it is part of a CTF trace, give the folder that holds it",
			path);
	return tml_error_new(
		TML_ERROR_FORMAT,
		"%s: no trace is in it, as no file is called 'metadata'; give a trace's "
		"folder, a folder above it, or the archive itself",
		path);
}

struct tml_error *tml_source_open(const char *const *paths, size_t path_count,
				  const struct tml_options *options, struct tml_source **ret)
{
	TML_AUTO(drop_input) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(paths, path_count, &options->monitor, &input));
	for (size_t i = 0; i < TML_COUNT(readers); i++) {
		struct tml_source *source;
		TML_TRY(readers[i]->open(input, options, &source));
		if (!source)
			continue;
		if (input->barren_path) {
			tml_source_close(source);
			return nothing_found(input->barren_path, input);
		}
		source->input = TML_TAKE(input);
		source->options = *options;
		if (!options->jobs)
			source->options.jobs = tml_default_jobs();
		*ret = source;
		return NULL;
	}
	return nothing_found(paths[0], input);
}
