/** An input as files. They lie in one folder in $TMPDIR, which lasts as long as the process. */
#pragma once

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

struct path {
	char text[PATH_MAX];
};

static inline const char *own_folder(void);

static inline int remove_own(const char *path, const struct stat *status, int kind,
			     struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static inline void remove_own_folder(void)
{
	nftw(own_folder(), remove_own, 4, FTW_DEPTH | FTW_PHYS);
}

static inline const char *own_folder(void)
{
	static struct path folder;
	if (!*folder.text) {
		const char *parent = getenv("TMPDIR");
		snprintf(folder.text, sizeof(folder.text), "%s/tracemill-fuzz-XXXXXX",
			 parent && *parent ? parent : "/tmp");
		require(mkdtemp(folder.text) && !atexit(remove_own_folder));
	}
	return folder.text;
}

static inline struct path own_path(const char *name)
{
	struct path path;
	require(snprintf(path.text, sizeof(path.text), "%s/%s", own_folder(), name) < PATH_MAX);
	return path;
}

static inline struct path put_file(const char *name, struct tml_text content)
{
	struct path path = own_path(name);
	// Without O_TRUNC, after which ext4 would send the file to the disk.
	TML_AUTO(tml_close) int fd = open(path.text, O_WRONLY | O_CREAT, 0600);
	require(fd >= 0 && !tml_write_all(fd, name, content.data, content.size) &&
		!ftruncate(fd, (off_t)content.size));
	return path;
}

/** Makes the folder a CTF trace, from the next four parts of @p rest: metadata and streams. */
static inline const char *put_trace(struct tml_text *rest)
{
	static const char *const names[] = { "metadata", "session", "cpu_0", "cpu_1" };
	for (size_t i = 0; i < TML_COUNT(names); i++)
		put_file(names[i], take_part(rest));
	return own_folder();
}
