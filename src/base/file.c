#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mishap.h"

struct tml_error *tml_cannot_open(int errnum, const char *path)
{
	struct tml_error *err = tml_error_os(errnum, "cannot open %s", path);
	const char *remedy =
		errnum == EACCES ? "ask its owner for the right to read it" : "check the path";
	return tml_is_mishap(err) ? err : tml_error_suffix(err, "; %s", remedy);
}

struct tml_error *tml_open_regular(const char *path, int *ret_fd, uint64_t *ret_size)
{
	// Merely opening a device can have effects.
	struct stat status;
	if (stat(path, &status) < 0)
		return tml_cannot_open(errno, path);
	if (!S_ISREG(status.st_mode))
		return tml_error_new(TML_ERROR_FORMAT, "%s: it is not a file; check the path",
				     path);
	*ret_size = (uint64_t)status.st_size;
	*ret_fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *ret_fd < 0 ? tml_cannot_open(errno, path) : NULL;
}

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

struct tml_error *tml_write_at(int fd, const char *path, uint64_t offset, const void *data,
			       size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));
		if (put >= 0)
			done += (size_t)put;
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
	// With no name, not even a kill leaves it behind; but some file systems lack such files.
	*ret = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (*ret >= 0)
		return NULL;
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

struct tml_error *tml_scratch_capture(int fd, const char *path, int *ret)
{
	TML_AUTO(tml_close) int scratch = -1;
	TML_TRY(tml_scratch_open(&scratch));
	char chunk[1 << 16];
	for (ssize_t size; (size = read(fd, chunk, sizeof(chunk)));) {
		if (size > 0)
			TML_TRY(tml_write_all(scratch, TML_SCRATCH_NAME, chunk, (size_t)size));
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
		else if (errno != EINTR)
			return tml_error_os(errno, "cannot read %s", path);
	}
	*ret = scratch;
	scratch = -1;
	return NULL;
}

void tml_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
