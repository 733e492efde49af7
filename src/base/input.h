/** The files that a user's path stands for: one file, all below a folder, or an archive's. */
#pragma once

#include "base/monitor.h"

/** A regular file: on disk, in an archive, or wherever its `read` finds it. */
struct tml_file {
	/** For messages, and to tell folders apart. A member is "ARCHIVE/NAME". */
	const char *path;
	const char *name; /**< The last part of `path`. */
	uint64_t size;	  /**< When it was listed. */
	/** Changes whenever the content may have: it covers size, inode, mtime and ctime. */
	uint64_t stamp;
	size_t operand;			  /**< The index of the path that led to it. */
	struct tml_file_storage *storage; /**< Private. */
	/** Set only in a file that is of no tml_input. It then allows only tml_file_read(). */
	struct tml_error *(*read)(const struct tml_file *file, uint64_t offset, void *data,
				  size_t size);
};

struct tml_input {
	/** Sorted by folder, then by name, so that a folder's files are neighbours. No repeats. */
	const struct tml_file *files;
	size_t file_count;
	/** A hash of the real paths that were opened: the same however they were spelt. */
	uint64_t location;
	/** One of the paths that has no file called `metadata` to add, or NULL. */
	const char *barren_path;
};

/** What the path "-" is called. */
#define TML_STDIN_NAME "standard input"

/**
 * Lists @p paths. Files and folders whose names start with a dot are left out, below the paths.
 * An archive among the paths is unpacked into a scratch file; one found in a folder is not.
 * What comes through a pipe is copied to one too.
 * @param monitor Used during the call only.
 * @param[out] ret Release it with tml_input_close().
 */
struct tml_error *tml_input_open(const char *const *paths, size_t path_count,
				 const struct tml_monitor *monitor, struct tml_input **ret);

/** Accepts NULL. */
void tml_input_close(struct tml_input *input);

static inline void tml_input_drop(struct tml_input **input)
{
	tml_input_close(*input);
}

/**
 * Reads exactly @p size bytes, which must lie within `file->size`. Any thread may call it. An input
 * holds a bounded number of descriptors, however many files it has.
 */
struct tml_error *tml_file_read(const struct tml_file *file, uint64_t offset, void *data,
				size_t size);

/** Returns a descriptor, which the caller closes, and where in it the file's bytes start. */
struct tml_error *tml_file_open(const struct tml_file *file, int *ret_fd, uint64_t *ret_offset);

/** The size of the archive that holds @p file, or else its own. It bounds what that expands to. */
uint64_t tml_file_origin_size(const struct tml_file *file);

/** Returns the file whose `path` is @p path, or NULL. */
const struct tml_file *tml_input_find(const struct tml_input *input, const char *path);

/** The length of the folder part of the file's path, with its last slash. */
static inline size_t tml_file_folder_size(const struct tml_file *file)
{
	return (size_t)(file->name - file->path);
}
