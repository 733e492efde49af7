#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static struct tml_error *cannot_write(const struct tml_draft *draft)
{
	return tml_error_suffix(tml_error_os(errno, "cannot write %s", draft->path),
				"; name a file in a folder that you can write to");
}

/** Chooses a name beside the target. False, with errno set, if it cannot. */
static bool name_draft(struct tml_draft *draft)
{
	uint64_t noise;
	if (getentropy(&noise, sizeof(noise)) < 0)
		return false;
	const char *slash = strrchr(draft->target, '/');
	int folder_size = slash ? (int)(slash + 1 - draft->target) : 0;
	if (asprintf(&draft->temporary, "%.*s.tracemill-%016" PRIx64, folder_size, draft->target,
		     noise) < 0)
		draft->temporary = NULL;
	return draft->temporary;
}

/** To replace that file would destroy a log, with our own messages in it. */
static bool is_standard_error(const struct stat *file)
{
	struct stat ours;
	return S_ISREG(file->st_mode) && fstat(STDERR_FILENO, &ours) == 0 &&
	       ours.st_dev == file->st_dev && ours.st_ino == file->st_ino;
}

struct tml_error *tml_draft_open(struct tml_draft *draft, const char *path)
{
	*draft = (struct tml_draft){ .fd = -1, .path = path };
	struct stat status;
	bool exists = stat(path, &status) == 0;
	if (exists && is_standard_error(&status)) {
		draft->fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
		return draft->fd < 0 ? cannot_write(draft) : NULL;
	}
	if (exists && !S_ISREG(status.st_mode)) {
		draft->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return draft->fd < 0 ? cannot_write(draft) : NULL;
	}
	draft->target = exists ? realpath(path, NULL) : strdup(path);
	TML_AUTO_FREE char *copy = draft->target ? strdup(draft->target) : NULL;
	if (!copy)
		return cannot_write(draft);
	// A file with no name leaves nothing behind after a kill, but some file systems lack them.
	draft->fd = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	if (draft->fd < 0 && name_draft(draft))
		draft->fd = open(draft->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
	if (draft->fd < 0 || (exists && fchmod(draft->fd, status.st_mode & 0777) < 0))
		return cannot_write(draft);
	return NULL;
}

struct tml_error *tml_draft_publish(struct tml_draft *draft)
{
	if (!draft->target)
		return NULL;
	if (fsync(draft->fd) < 0)
		return cannot_write(draft);
	if (!draft->temporary) {
		char self[32];
		snprintf(self, sizeof(self), "/proc/self/fd/%d", draft->fd);
		if (!name_draft(draft) ||
		    linkat(AT_FDCWD, self, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) < 0)
			return cannot_write(draft);
	}
	if (rename(draft->temporary, draft->target) < 0)
		return cannot_write(draft);
	free(TML_TAKE(draft->temporary));
	return NULL;
}

void tml_draft_close(struct tml_draft *draft)
{
	tml_close(&draft->fd);
	if (draft->temporary)
		unlink(draft->temporary);
	free(TML_TAKE(draft->temporary));
	free(TML_TAKE(draft->target));
}
