#include "history/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/vec.h"

#define SUFFIX ".tmlh"
#define DRAFT_SUFFIX SUFFIX "-draft"
#define LOCK_SUFFIX SUFFIX "-lock"

enum {
	STEM_SIZE = 16, // a location in hexadecimal
	OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
	POLL_NS = 10000000,
	QUIET_POLLS = 500,
};

static struct tml_error *name_folder(struct tml_buf *name, const char *folder)
{
	const char *cache_home = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	if (folder)
		tml_buf_printf(name, "%s", folder);
	else if (cache_home && *cache_home == '/') // the XDG specification ignores a relative one
		tml_buf_printf(name, "%s/tracemill", cache_home);
	else if (home && *home)
		tml_buf_printf(name, "%s/.cache/tracemill", home);
	TML_TRY(tml_buf_check(name));
	return name->size ? NULL : tml_error_new(TML_ERROR_OS, "no cache folder is set");
}

static struct tml_error *name_file(struct tml_buf *name, const char *folder, uint64_t location,
				   const char *suffix)
{
	tml_buf_printf(name, "%s/%0*" PRIx64 "%s", folder, STEM_SIZE, location, suffix);
	return tml_buf_check(name);
}

struct tml_error *tml_cache_entry_init(struct tml_cache_entry *entry, const char *folder,
				       uint64_t location)
{
	*entry = (struct tml_cache_entry){ .lock_fd = -1 };
	TML_TRY(name_folder(&entry->folder, folder));
	TML_TRY(name_file(&entry->path, entry->folder.data, location, SUFFIX));
	TML_TRY(name_file(&entry->draft_path, entry->folder.data, location, DRAFT_SUFFIX));
	return name_file(&entry->lock_path, entry->folder.data, location, LOCK_SUFFIX);
}

static void free_names(struct tml_cache_entry *entry)
{
	tml_buf_deinit(&entry->folder);
	tml_buf_deinit(&entry->path);
	tml_buf_deinit(&entry->draft_path);
	tml_buf_deinit(&entry->lock_path);
}

static bool is_own_file(const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

int tml_cache_open(const struct tml_cache_entry *entry)
{
	int fd = open(entry->path.data, O_RDONLY | OPEN_FLAGS);
	struct stat status;
	if (fd >= 0 && fstat(fd, &status) == 0 && is_own_file(&status))
		futimens(fd, NULL);
	else
		tml_close(&fd);
	return fd;
}

static int lock_file(int fd, const char *path)
{
	struct stat held, named;
	if (flock(fd, LOCK_EX | LOCK_NB) < 0 || fstat(fd, &held) < 0)
		return errno;
	// A holder removes the file as it lets go, and a lock on a removed file excludes nobody.
	if (stat(path, &named) < 0)
		return errno == ENOENT ? EWOULDBLOCK : errno;
	return named.st_ino == held.st_ino ? 0 : EWOULDBLOCK;
}

/** Returns 0, EWOULDBLOCK if another builder is in the way, or another error number. */
static int try_lock(struct tml_cache_entry *entry)
{
	entry->lock_fd = open(entry->lock_path.data, O_RDWR | O_CREAT | OPEN_FLAGS, 0600);
	int errnum = entry->lock_fd < 0 ? errno : lock_file(entry->lock_fd, entry->lock_path.data);
	if (errnum && errnum != EWOULDBLOCK && entry->lock_fd >= 0) // nobody else has it
		unlink(entry->lock_path.data);
	if (errnum)
		tml_close(&entry->lock_fd);
	return errnum;
}

static void unlock(struct tml_cache_entry *entry)
{
	unlink(entry->draft_path.data);
	unlink(entry->lock_path.data);
	tml_close(&entry->lock_fd);
}

struct tml_error *tml_cache_lock(struct tml_cache_entry *entry, const struct tml_monitor *monitor)
{
	tml_make_parents(entry->path.data);
	// It polls because a blocking flock() would not notice cancellation.
	for (uint64_t polls = 0;; polls++) {
		int errnum = try_lock(entry);
		if (errnum != EWOULDBLOCK)
			return errnum ? tml_error_os(errnum, "cannot write in %s",
						     entry->folder.data)
				      : NULL;
		if (polls == QUIET_POLLS)
			tml_warn(monitor,
				 "waiting for another run to build %s; --no-cache does not wait",
				 entry->path.data);
		TML_TRY(tml_check_cancel(monitor));
		nanosleep(&(struct timespec){ .tv_nsec = POLL_NS }, NULL);
	}
}

struct tml_error *tml_cache_draft(const struct tml_cache_entry *entry, int *ret_fd)
{
	unlink(entry->draft_path.data); // a killed builder's
	*ret_fd = open(entry->draft_path.data, O_RDWR | O_CREAT | O_EXCL | OPEN_FLAGS, 0600);
	return *ret_fd < 0 ? tml_error_os(errno, "cannot make %s", entry->draft_path.data) : NULL;
}

struct tml_error *tml_cache_publish(const struct tml_cache_entry *entry)
{
	// No fsync(): what a crash leaves unwritten fails its checksum, and is built again.
	if (rename(entry->draft_path.data, entry->path.data) < 0)
		return tml_error_os(errno, "cannot replace %s", entry->path.data);
	return NULL;
}

static void remove_if_orphaned(const char *folder, uint64_t location)
{
	TML_AUTO(free_names) struct tml_cache_entry entry;
	TML_AUTO(tml_error_drop)
	struct tml_error *err = tml_cache_entry_init(&entry, folder, location);
	if (!err && try_lock(&entry) == 0)
		unlock(&entry);
}

struct published_file {
	char name[STEM_SIZE + sizeof(SUFFIX)];
	struct timespec used;
	uint64_t size;
};

static int compare_by_use(const void *left, const void *right)
{
	const struct published_file *a = left, *b = right;
	int order = TML_COMPARE(a->used.tv_sec, b->used.tv_sec);
	return order ? order : TML_COMPARE(a->used.tv_nsec, b->used.tv_nsec);
}

/** Removes what killed builders left, and evicts files other than the entry's. */
static void tidy(const struct tml_cache_entry *entry, DIR *folder)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct published_file) files = { 0 };
	uint64_t total_size = 0;
	for (const struct dirent *found; (found = readdir(folder));) {
		const char *name = found->d_name;
		struct stat status;
		if (strspn(name, "0123456789abcdef") != STEM_SIZE ||
		    fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !is_own_file(&status))
			continue;
		const char *suffix = name + STEM_SIZE;
		if (strcmp(suffix, DRAFT_SUFFIX) == 0 || strcmp(suffix, LOCK_SUFFIX) == 0)
			remove_if_orphaned(entry->folder.data, strtoull(name, NULL, 16));
		if (strcmp(suffix, SUFFIX) != 0)
			continue;
		struct published_file file = { "", status.st_mtim, (uint64_t)status.st_size };
		memcpy(file.name, name, sizeof(file.name));
		total_size += file.size;
		if (!tml_has_suffix(entry->path.data, name) && !tml_vec_push(&files, file))
			return;
	}
	tml_vec_sort(&files, compare_by_use);
	for (size_t i = 0; i < files.count && total_size > TML_CACHE_SIZE; i++) {
		unlinkat(dirfd(folder), files.data[i].name, 0);
		total_size -= files.data[i].size;
	}
}

void tml_cache_entry_deinit(struct tml_cache_entry *entry)
{
	if (entry->lock_fd >= 0) {
		unlock(entry);
		DIR *folder = opendir(entry->folder.data);
		if (folder) {
			tidy(entry, folder);
			closedir(folder);
		}
	}
	free_names(entry);
}
