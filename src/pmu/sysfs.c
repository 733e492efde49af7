#include "pmu/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "model/event.h"

enum {
	MAX_FILE_SIZE = 64 * 1024 // sysfs gives a page at most
};

static int compare_ids(const void *a, const void *b)
{
	return TML_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool tml_cpus_contain(struct tml_cpus cpus, uint32_t id)
{
	return cpus.count && bsearch(&id, cpus.ids, cpus.count, sizeof(id), compare_ids);
}

struct tml_error *tml_unless_missing(struct tml_error *err)
{
	if (!err || tml_error_code(err) != TML_ERROR_MISSING)
		return err;
	tml_error_destroy(err);
	return NULL;
}

static struct tml_error *open_file(struct tml_sysfs_file file, int flags, int *ret)
{
	char path[PATH_MAX];
	errno = ENAMETOOLONG;
	if (snprintf(path, sizeof(path), "%s/%s", file.folder, file.name) < (int)sizeof(path))
		*ret = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
	if (*ret >= 0)
		return NULL;
	if (errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)
		return tml_error_new(TML_ERROR_MISSING, "%s/%s: there is no such file", file.folder,
				     file.name);
	return tml_error_os(errno, "%s/%s", file.folder, file.name);
}

static struct tml_error *not_a(const char *what, struct tml_sysfs_file file, const char *text)
{
	return tml_error_new(TML_ERROR_DAMAGED, "%s/%s: '%.40s' is not %s; copy the tree again",
			     file.folder, file.name, text, what);
}

struct tml_error *tml_sysfs_text(struct tml_sysfs_file file, const char **ret)
{
	TML_AUTO(tml_close) int fd = -1;
	TML_TRY(open_file(file, 0, &fd));
	// The size that stat() gives means nothing here.
	char data[MAX_FILE_SIZE + 1];
	size_t size = 0;
	for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(fd, data + size, sizeof(data) - size)));
	     size += (size_t)got) {
		if (got < 0)
			return tml_error_os(errno, "%s/%s", file.folder, file.name);
	}
	if (size > MAX_FILE_SIZE)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s/%s: it is larger than any file of sysfs; check --sysfs",
				     file.folder, file.name);
	const char *start = data, *end = data + size;
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	*ret = tml_arena_copy(file.arena, start, (size_t)(end - start));
	return *ret ? NULL : tml_error_nomem();
}

struct tml_error *tml_sysfs_integer(struct tml_sysfs_file file, int64_t least, int64_t most,
				    int64_t *ret)
{
	const char *text = "";
	TML_TRY(tml_sysfs_text(file, &text));
	char *end;
	errno = 0;
	int64_t value = strtoimax(text, &end, 10);
	if (end == text || *end || errno || value < least || value > most)
		return not_a("a number that it can hold", file, text);
	*ret = value;
	return NULL;
}

static bool take_cpu(const char **text, uint32_t *ret)
{
	if (!isdigit((unsigned char)**text))
		return false;
	char *end;
	unsigned long id = strtoul(*text, &end, 10);
	*text = end;
	*ret = (uint32_t)id;
	return id < TML_MAX_CPUS;
}

/** Counts the CPUs of a rising list, and stores them unless @p ids is NULL. */
static bool expand_cpus(const char *text, uint32_t *ids, size_t *ret_count)
{
	*ret_count = 0;
	for (uint32_t least = 0; *text; text += *text == ',') {
		uint32_t first;
		if (!take_cpu(&text, &first) || first < least)
			return false;
		uint32_t last = first;
		if (*text == '-') {
			text++;
			if (!take_cpu(&text, &last) || last < first)
				return false;
		}
		for (least = first; least <= last; least++, ++*ret_count) {
			if (ids)
				ids[*ret_count] = least;
		}
	}
	return true;
}

struct tml_error *tml_sysfs_cpus(struct tml_sysfs_file file, struct tml_cpus *ret)
{
	const char *text = "";
	TML_TRY(tml_sysfs_text(file, &text));
	size_t count;
	if (!expand_cpus(text, NULL, &count))
		return not_a("a list of CPUs such as 0,2-3", file, text);
	uint32_t *ids = tml_arena_array(file.arena, count + 1, sizeof(*ids));
	if (!ids)
		return tml_error_nomem();
	expand_cpus(text, ids, &count);
	*ret = (struct tml_cpus){ ids, count };
	return NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

struct tml_error *tml_sysfs_list(struct tml_sysfs_file folder, struct tml_sysfs_names *names)
{
	int fd = -1;
	struct tml_error *err = open_file(folder, O_DIRECTORY, &fd);
	if (err)
		return tml_unless_missing(err);
	TML_AUTO(tml_close_folder) DIR *entries = fdopendir(fd);
	if (!entries) {
		tml_close(&fd);
		return tml_error_nomem();
	}
	for (const struct dirent *entry; errno = 0, (entry = readdir(entries));) {
		if (entry->d_name[0] == '.')
			continue;
		const char *name = tml_arena_strdup(folder.arena, entry->d_name);
		if (!name || !tml_vec_push(&names->list, name))
			return tml_error_nomem();
	}
	if (errno)
		return tml_error_os(errno, "%s/%s", folder.folder, folder.name);
	tml_vec_sort(&names->list, compare_names);
	return NULL;
}
