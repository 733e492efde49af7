// What the linker's --wrap puts in the place of each function that meson.build lists. Only calls
// from our own objects come here, so the sanitizers still see every allocation.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "fault.h"

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)

// ld refuses a hidden wrapper of a function that libarchive calls too.
#define DECLARE(type, name, parameters) \
	type __real_##name parameters;  \
	__attribute__((visibility("default"))) type __wrap_##name parameters

/** The wrapper yields @p failure if @p fails, and else calls the function with @p arguments. */
#define WRAP_IF(fails, failure, type, name, parameters, arguments)  \
	DECLARE(type, name, parameters);                            \
	type __wrap_##name parameters                               \
	{                                                           \
		return (fails) ? failure : __real_##name arguments; \
	}

#define WRAP(errnum, failure, type, name, parameters, arguments) \
	WRAP_IF(tml_fault_strikes(#name, errnum), failure, type, name, parameters, arguments)

#define WRAP_ALLOCATOR(name, parameters, arguments) \
	WRAP(ENOMEM, NULL, void *, name, parameters, arguments)

#define WRAP_TRANSFER(errnum, name, parameters, arguments)                                    \
	WRAP_IF(tml_fault_strikes(#name, errnum) || tml_fault_interrupts(&size), -1, ssize_t, \
		name, parameters, arguments)

// clang-format off
WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(realloc, (void *old, size_t size), (old, size))
WRAP_ALLOCATOR(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, (const char *text), (text))
WRAP_ALLOCATOR(strndup, (const char *text, size_t size), (text, size))
WRAP_ALLOCATOR(realpath, (const char *path, char *room), (path, room))
WRAP_ALLOCATOR(tsearch, (const void *key, void **root, void *compare), (key, root, compare))
WRAP(ENOMEM, -1, int, vasprintf, (char **ret, const char *format, va_list args), (ret, format, args))
WRAP(ENOMEM, NULL, locale_t, newlocale, (int mask, const char *name, locale_t base), (mask, name, base))
WRAP(ENOMEM, (iconv_t)-1, iconv_t, iconv_open, (const char *to, const char *from), (to, from)) // NOLINT(performance-no-int-to-ptr)
WRAP(ENOMEM, GLOB_NOSPACE, int, glob64, (const char *pattern, int flags, void *on_error, glob_t *ret), (pattern, flags, on_error, ret))
WRAP(EAGAIN, EAGAIN, int, pthread_create, (pthread_t *ret, const void *attr, void *run, void *arg), (ret, attr, run, arg))

// On a small input these seldom need more memory, so most of their callers would not be tried.
WRAP_ALLOCATOR(tml_arena_array, (void *arena, size_t count, size_t size), (arena, count, size))
WRAP_ALLOCATOR(tml_arena_copy, (void *arena, const void *data, size_t size), (arena, data, size))
WRAP(ENOMEM, false, bool, tml_map_set, (struct tml_map *map, uint64_t key, uint64_t value), (map, key, value))

WRAP_ALLOCATOR(archive_read_new, (void), ())
WRAP_ALLOCATOR(XML_ParserCreate, (const char *encoding), (encoding))
WRAP_ALLOCATOR(ZSTD_createCCtx, (void), ())
WRAP_ALLOCATOR(ZSTD_createDStream, (void), ())
WRAP_ALLOCATOR(dwfl_begin, (const void *callbacks), (callbacks))

WRAP(EMFILE, -1, int, open64, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(EMFILE, -1, int, openat64, (int fd, const char *path, int flags, mode_t mode), (fd, path, flags, mode))
WRAP(EMFILE, -1, int, mkostemp64, (char *path, int flags), (path, flags))
WRAP(EMFILE, NULL, DIR *, opendir, (const char *path), (path))
WRAP(ENOMEM, NULL, DIR *, fdopendir, (int fd), (fd))

WRAP_TRANSFER(EIO, read, (int fd, void *data, size_t size), (fd, data, size))
WRAP_TRANSFER(EIO, pread64, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
WRAP(EIO, NULL, struct dirent *, readdir64, (DIR *folder), (folder))
WRAP(EIO, -1, int, scandir64, (const char *path, void *ret, void *keep, void *compare), (path, ret, keep, compare))
WRAP(EIO, -1, int, stat64, (const char *path, struct stat *ret), (path, ret))
WRAP(EIO, -1, int, lstat64, (const char *path, struct stat *ret), (path, ret))
WRAP(EIO, -1, int, fstat64, (int fd, struct stat *ret), (fd, ret))

WRAP_TRANSFER(ENOSPC, write, (int fd, const void *data, size_t size), (fd, data, size))
WRAP_TRANSFER(ENOSPC, pwrite64, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
WRAP(ENOSPC, -1, int, ftruncate64, (int fd, off_t size), (fd, size))
WRAP(ENOSPC, -1, int, fsync, (int fd), (fd))
WRAP(ENOSPC, -1, int, mkdir, (const char *path, mode_t mode), (path, mode))
WRAP(ENOSPC, -1, int, rename, (const char *from, const char *to), (from, to))
WRAP(ENOSPC, -1, int, linkat, (int at, const char *from, int to_at, const char *to, int flags), (at, from, to_at, to, flags))
WRAP(ENOLCK, -1, int, flock, (int fd, int operation), (fd, operation))
// clang-format on

DECLARE(int, asprintf, (char **ret, const char *format, ...));
int __wrap_asprintf(char **ret, const char *format, ...)
{
	if (tml_fault_strikes("asprintf", ENOMEM))
		return -1;
	va_list args;
	va_start(args, format);
	int size = __real_vasprintf(ret, format, args);
	va_end(args);
	return size;
}

/** A file system may tell only now that it had no room. The descriptor is gone all the same. */
DECLARE(int, close, (int fd));
int __wrap_close(int fd)
{
	bool was_written = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
	int result = __real_close(fd);
	return was_written && tml_fault_strikes("close", ENOSPC) ? -1 : result;
}

// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

static sqlite3_mem_methods sqlite_memory;

static void *sqlite_malloc(int size)
{
	return tml_fault_strikes("sqlite", ENOMEM) ? NULL : sqlite_memory.xMalloc(size);
}

static void *sqlite_realloc(void *old, int size)
{
	return tml_fault_strikes("sqlite", ENOMEM) ? NULL : sqlite_memory.xRealloc(old, size);
}

/** SQLite allocates for most calls that we make, and has a hook of its own. */
__attribute__((constructor)) static void wrap_sqlite(void)
{
	sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
	sqlite3_mem_methods wrapped = sqlite_memory;
	wrapped.xMalloc = sqlite_malloc;
	wrapped.xRealloc = sqlite_realloc;
	sqlite3_config(SQLITE_CONFIG_MALLOC, &wrapped);
	sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
}
