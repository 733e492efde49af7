/*
 * A library to preload, which cuts the file $SHRINK_PATH to $SHRINK_SIZE bytes while the program
 * reads it: at its read or mapping number $SHRINK_AT, counted from 0. Each of those also sets the
 * size of the file $SHRINK_TALLY to their count.
 */
#undef _FILE_OFFSET_BITS // libraries call each function by both of its names

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long setting(const char *name)
{
	const char *text = getenv(name);
	return text ? strtol(text, NULL, 10) : -1;
}

static void note_use(int fd)
{
	static atomic_long count;
	const char *path = getenv("SHRINK_PATH");
	struct stat used, victim;
	if (!path || fstat(fd, &used) != 0 || stat(path, &victim) != 0 ||
	    used.st_dev != victim.st_dev || used.st_ino != victim.st_ino)
		return;
	long number = count++;
	const char *tally = getenv("SHRINK_TALLY");
	if ((tally && truncate(tally, number + 1) != 0) ||
	    (number == setting("SHRINK_AT") && truncate(path, setting("SHRINK_SIZE")) != 0))
		abort();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
EXPORTED ssize_t read(int fd, void *data, size_t size)
{
	note_use(fd);
	return REAL(read)(fd, data, size);
}

EXPORTED ssize_t pread(int fd, void *data, size_t size, off_t offset)
{
	return pread64(fd, data, size, offset);
}

EXPORTED ssize_t pread64(int fd, void *data, size_t size, off64_t offset)
{
	note_use(fd);
	return REAL(pread64)(fd, data, size, offset);
}

EXPORTED void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	return mmap64(address, size, protection, flags, fd, offset);
}

EXPORTED void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	void *memory = REAL(mmap64)(address, size, protection, flags, fd, offset);
	note_use(fd);
	return memory;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
