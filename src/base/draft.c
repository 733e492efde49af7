#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/mishap.h"

static struct tml_error *cannot_write(const char *path)
{
	struct tml_error *err = tml_error_os(errno, "cannot write %s", path);
	return tml_is_mishap(err)
		       ? err
		       : tml_error_suffix(err, "; name a file in a folder that you can write to");
}

/** Chooses a name beside @p target. False, with errno set, if it cannot. */
static bool name_draft(const char *target, char **ret)
{
	uint64_t noise;
	if (getentropy(&noise, sizeof(noise)) < 0)
		return false;
	const char *slash = strrchr(target, '/');
	int folder_size = slash ? (int)(slash + 1 - target) : 0;
	if (asprintf(ret, "%.*s.tracemill-%016" PRIx64, folder_size, target, noise) < 0)
		*ret = NULL;
	return *ret;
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
	if (!exists && tml_errno_is_mishap(errno))
		return cannot_write(path);
	if (exists && is_standard_error(&status)) {
		draft->fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
		return draft->fd < 0 ? cannot_write(draft->path) : NULL;
	}
	if (exists && !S_ISREG(status.st_mode)) {
		draft->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return draft->fd < 0 ? cannot_write(draft->path) : NULL;
	}
	draft->target = exists ? realpath(path, NULL) : strdup(path);
	TML_AUTO_FREE char *copy = draft->target ? strdup(draft->target) : NULL;
	if (!copy)
		return cannot_write(draft->path);
	// A file with no name leaves nothing behind after a kill, but some file systems lack them.
	draft->fd = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	if (draft->fd < 0 && name_draft(draft->target, &draft->temporary))
		draft->fd = open(draft->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
	if (draft->fd < 0 || (exists && fchmod(draft->fd, status.st_mode & 0777) < 0))
		return cannot_write(draft->path);
	return NULL;
}

struct tml_error *tml_draft_publish(struct tml_draft *draft)
{
	if (!draft->target)
		return NULL;
	if (fsync(draft->fd) < 0)
		return cannot_write(draft->path);
	if (!draft->temporary) {
		char self[32];
		snprintf(self, sizeof(self), "/proc/self/fd/%d", draft->fd);
		if (!name_draft(draft->target, &draft->temporary) ||
		    linkat(AT_FDCWD, self, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) < 0)
			return cannot_write(draft->path);
	}
	if (rename(draft->temporary, draft->target) < 0)
		return cannot_write(draft->path);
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

struct tml_error *tml_folder_draft_open(struct tml_folder_draft *draft, const char *path)
{
	*draft = (struct tml_folder_draft){ .path = path };
	struct stat status;
	bool exists = lstat(path, &status) == 0;
	bool is_taken = exists && (stat(path, &status) < 0 || !tml_folder_is_empty(path));
	if ((is_taken || !exists) && tml_errno_is_mishap(errno))
		return cannot_write(path);
	if (is_taken)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s exists, and is not an empty folder; remove it, or name "
				     "another",
				     path);
	size_t size = strlen(path);
	while (size > 1 && path[size - 1] == '/')
		size--;
	draft->target = exists ? realpath(path, NULL) : strndup(path, size);
	TML_AUTO_FREE char *name = NULL;
	if (!draft->target || !name_draft(draft->target, &name) || mkdir(name, 0777) < 0)
		return cannot_write(path);
	draft->temporary = TML_TAKE(name);
	if (exists && chmod(draft->temporary, status.st_mode & 07777) < 0)
		return cannot_write(path);
	return NULL;
}

/** Calls @p visit for all that is in the folder @p path, and then for that. Not 0 if any fails. */
static int walk(const char *path,
		int (*visit)(const char *, const struct stat *, int, struct FTW *))
{
	enum {
		MAX_DESCRIPTORS = 4
	};
	return nftw(path, visit, MAX_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

static int sync_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)place;
	TML_AUTO(tml_close) int fd = type == FTW_F ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	return type == FTW_F && (fd < 0 || fsync(fd) < 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status, (void)type, (void)place;
	(void)remove(path);
	return 0;
}

struct tml_error *tml_folder_draft_publish(struct tml_folder_draft *draft)
{
	if (walk(draft->temporary, sync_entry) != 0 || rename(draft->temporary, draft->target) < 0)
		return cannot_write(draft->path);
	free(TML_TAKE(draft->temporary));
	return NULL;
}

struct tml_error *tml_folder_draft_blame(const struct tml_folder_draft *draft,
					 struct tml_error *err)
{
	const char *message = err ? tml_error_message(err) : "";
	const char *name = strstr(message, draft->temporary);
	if (!name)
		return err;
	struct tml_error *renamed =
		tml_error_new(tml_error_code(err), "%.*s%s%s", (int)(name - message), message,
			      draft->path, name + strlen(draft->temporary));
	tml_error_destroy(err);
	return renamed;
}

void tml_folder_draft_close(struct tml_folder_draft *draft)
{
	if (draft->temporary)
		walk(draft->temporary, remove_entry);
	free(TML_TAKE(draft->temporary));
	free(TML_TAKE(draft->target));
}
