/** A fixture that runs a test in an empty folder, which is also its $TMPDIR. */
#pragma once

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "support/unit.h"

#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

static inline int enter_folder(void **state)
{
	char *path = strdup("/tmp/tracemill-test-XXXXXX");
	*state = path;
	return path && mkdtemp(path) ? chdir(path) || setenv("TMPDIR", path, 1) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
			       struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static inline int leave_folder(void **state)
{
	TML_AUTO_FREE char *path = *state;
	return chdir("/") || unsetenv("TMPDIR") ||
	       nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static inline void write_file(const char *path, const void *data, size_t size)
{
	FILE *file = fopen(path, "wb");
	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

/** Not counting "." and "..". */
static inline int count_entries(const char *path)
{
	DIR *folder = opendir(path);
	if (!folder)
		return -1;
	int count = -2;
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}
