#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

struct tml_error *tml_read_at(int fd, const char *path, uint64_t offset, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (got == 0)
			return tml_error_at(TML_ERROR_DAMAGED, path, offset + done,
					    "the file shrank while it was read; "
					    "try again when nothing writes to it");
		else if (errno != EINTR)
			return tml_error_os(errno, "cannot read %s", path);
	}
	return NULL;
}

struct tml_error *tml_write_all(int fd, const char *path, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = write(fd, (const char *)data + done, size - done);
		if (put >= 0)
			done += (size_t)put;
		else if (errno == EPIPE)
			return tml_error_new(TML_ERROR_CANCELLED, "%s was closed", path);
		else if (errno != EINTR)
			return tml_error_os(errno, "cannot write %s", path);
	}
	return NULL;
}

struct tml_error *tml_scratch_open(int *ret)
{
	const char *folder = getenv("TMPDIR");
	if (!folder || !*folder)
		folder = "/tmp";
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/tracemill-XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return tml_error_suffix(tml_error_os(errno, "cannot make a file in %s", folder),
					"; set TMPDIR to a folder that you can write to");
	unlink(path);
	*ret = fd;
	return NULL;
}

void tml_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
