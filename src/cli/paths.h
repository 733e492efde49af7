/** What -o may turn out to name. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "cli/flags.h"

static inline bool tml_is_same_file(const char *path, const struct stat *other)
{
	struct stat status;
	return path && stat(path, &status) == 0 && status.st_dev == other->st_dev &&
	       status.st_ino == other->st_ino;
}

/** A draft in the place of /dev/stdout would destroy the file that the shell appends to. */
static inline bool tml_is_standard_output(const char *path)
{
	struct stat status;
	return !path || strcmp(path, "-") == 0 ||
	       (fstat(STDOUT_FILENO, &status) == 0 && tml_is_same_file(path, &status));
}

/**
 * Refuses an @p output that is a file that is read, under any name, or lies in a folder that is.
 * @param operand The path that was opened as @p input.
 * @param output NULL or "-": standard output.
 */
struct tml_error *tml_protect_inputs(const struct tml_args *args, const char *operand,
				     const struct tml_input *input, const char *output);
