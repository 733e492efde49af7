#include "query/open.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/mishap.h"
#include "base/workers.h"
#include "kernel/call_names.h"
#include "query/live.h"
#include "query/profiles.h"
#include "read/ctf/reader.h"
#include "read/recording/reader.h"

/** The only list of the formats of traces. */
static const struct tml_reader *const readers[] = { &tml_ctf_reader };

static struct tml_error *nothing_found(const char *path, const struct tml_input *input)
{
	const struct tml_file *file = tml_input_find(input, path);
	if (!input->file_count)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it holds no file; give a trace's folder", path);
	if (file && !file->size)
		return tml_error_new(TML_ERROR_FORMAT, "%s: it is empty; record or copy it again",
				     path);
	if (file)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: this file is no trace or profile, nor a tar, zip or 7z archive that can be "
			"read; if it is part of a CTF trace, give the folder that holds it, or its metadata with --metadata FILE",
			path);
	return tml_error_new(
		TML_ERROR_FORMAT,
		"%s: no trace is in it, as no file is called 'metadata', and no profile; give a trace's "
		"folder, a folder above it, or the archive itself",
		path);
}

static const char *name_of(const char *path)
{
	return strcmp(path, "-") == 0 ? TML_STDIN_NAME : path;
}

static struct tml_error *open_any(const struct tml_input *input, struct tml_strings paths,
				  const struct tml_options *options, struct tml_source **ret)
{
	for (size_t i = 0; i < TML_COUNT(readers); i++) {
		TML_TRY(readers[i]->open(input, options, ret));
		if (*ret && input->barren_path && !options->metadata)
			return tml_error_new(
				TML_ERROR_FORMAT,
				"%s: %s, so it cannot be merged with a trace; give a trace's folder, a "
				"folder above it, or an archive",
				input->barren_path,
				tml_input_find(input, input->barren_path)
					? "this file is no trace in CTF"
					: "no file is called 'metadata' in it");
		if (*ret)
			return NULL;
	}
	size_t barren;
	TML_TRY(tml_profiles_open(input, paths, options, ret, &barren));
	if (*ret)
		return NULL;
	for (size_t i = 0; i < input->file_count; i++) {
		if (input->files[i].operand == barren)
			return nothing_found(name_of(paths.items[barren]), input);
	}
	if (paths.count == 1)
		return nothing_found(name_of(paths.items[0]), input);
	return tml_error_new(TML_ERROR_USAGE,
			     "%s: it adds no file to the other paths; leave it out",
			     name_of(paths.items[barren]));
}

static struct tml_error *check_symfs(const char *path)
{
	struct stat status;
	errno = 0;
	if (!path || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
		return NULL;
	if (tml_errno_is_mishap(errno))
		return tml_error_os(errno, "cannot open %s", path);
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it is no folder; give --symfs a copy of the recording machine's "
			     "files, unpacked",
			     path);
}

static struct tml_error *check_seekable(const char *path)
{
	if (!tml_path_is_live(path))
		return NULL;
	return tml_error_new(TML_ERROR_USAGE,
			     "%s: this needs to seek, which a live session cannot; follow it alone "
			     "with 'tracemill events', or open the folder that lttng-relayd writes",
			     path);
}

static struct tml_error *open_source(struct tml_input *input, struct tml_strings paths,
				     const struct tml_options *options, struct tml_source **ret)
{
	struct tml_options settled = *options;
	settled.jobs = options->jobs ? options->jobs : tml_default_jobs();
	TML_AUTO(tml_source_drop) struct tml_source *source = NULL;
	TML_TRY(open_any(input, paths, &settled, &source));
	source->path = name_of(paths.items[0]);
	source->paths = paths;
	source->input = input;
	source->options = settled;
	tml_recording_offer_samples(source);
	*ret = TML_TAKE(source);
	return NULL;
}

struct tml_error *tml_source_open(const char *const *paths, size_t path_count,
				  const struct tml_options *options, struct tml_source **ret)
{
	for (size_t i = 0; i < path_count; i++)
		TML_TRY(check_seekable(paths[i]));
	TML_TRY(check_symfs(options->symfs));
	TML_TRY(tml_check_arch(options->arch));
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(paths, path_count, &options->monitor, &input));
	TML_TRY(open_source(input, (struct tml_strings){ paths, path_count }, options, ret));
	input = NULL; // now the source's
	return NULL;
}

struct tml_error *tml_source_open_again(const struct tml_source *original,
					const struct tml_options *options, struct tml_source **ret)
{
	TML_TRY(open_source(original->input, original->paths, options, ret));
	(*ret)->borrows_input = true;
	return NULL;
}
