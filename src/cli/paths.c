#include "cli/paths.h"

#include <libgen.h>

#include "base/buf.h"

static bool is_read_as(const char *path, const struct stat *status)
{
	return tml_is_same_file(strcmp(path, "-") == 0 ? "/dev/stdin" : path, status);
}

/** Whether @p status is that of a path that the user gave to be read. */
static bool is_given(const struct tml_args *args, const char *operand, const struct stat *status)
{
	static const enum tml_flag_id flags[] = { TML_FLAG_WITH, TML_FLAG_METADATA, TML_FLAG_ENERGY,
						  TML_FLAG_TOC, TML_FLAG_KALLSYMS };
	bool is_found = is_read_as(operand, status);
	for (size_t i = 0; i < TML_COUNT(flags); i++) {
		tml_vec_each(path, &args->values[flags[i]])
			is_found |= is_read_as(*path, status);
	}
	return is_found;
}

static bool is_listed(const struct tml_input *input, const struct stat *status)
{
	for (size_t i = 0; i < input->file_count; i++) {
		if (tml_is_same_file(input->files[i].path, status))
			return true;
	}
	return false;
}

/** Whether @p folder holds a trace that is read, perhaps by way of a link. */
static bool is_trace(const struct tml_input *input, const char *folder)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	tml_buf_printf(&path, "%s/metadata", folder);
	struct stat status;
	return stat(tml_buf_string(&path), &status) == 0 && is_listed(input, &status);
}

/** Whatever is added to a folder that is read would be taken for a part of it, the next time. */
static struct tml_error *protect_folders(const struct tml_args *args, const char *operand,
					 const struct tml_input *input, const char *output)
{
	TML_AUTO_FREE char *copy = strdup(output);
	if (!copy)
		return tml_error_nomem();
	TML_AUTO_FREE char *place = realpath(output, NULL);
	if (!place)
		place = realpath(dirname(copy), NULL);
	if (!place)
		return NULL; // the attempt to write will say why
	for (char *end = strchr(place, '\0'); end > place; end = strrchr(place, '/')) {
		*end = '\0';
		struct stat status;
		if (stat(place, &status) == 0 &&
		    (is_given(args, operand, &status) || is_trace(input, place)))
			return tml_error_new(TML_ERROR_USAGE,
					     "%s would be inside the input %s; give -o a path "
					     "outside it",
					     output, place);
	}
	return NULL;
}

struct tml_error *tml_protect_inputs(const struct tml_args *args, const char *operand,
				     const struct tml_input *input, const char *output)
{
	bool is_named = output && strcmp(output, "-") != 0;
	struct stat status;
	bool exists = (is_named ? stat(output, &status) : fstat(STDOUT_FILENO, &status)) == 0;
	if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return NULL;
	if (exists && S_ISREG(status.st_mode) &&
	    (is_given(args, operand, &status) || is_listed(input, &status)))
		return tml_error_new(TML_ERROR_USAGE,
				     "%s is among the inputs; give -o another path",
				     is_named ? output : "standard output");
	return is_named ? protect_folders(args, operand, input, output) : NULL;
}
