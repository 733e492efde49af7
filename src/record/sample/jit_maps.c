#include "record/sample/jit_maps.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "record/sample/procfs.h"
#include "symbols/listing.h"

enum {
	CHUNK_SIZE = 1 << 20, // and the longest line
	/** The times of files are coarse, on some file systems to the second. */
	SLACK_S = 1,
};

static struct tml_jit_map *find(const struct tml_jit_maps *self, int32_t pid)
{
	tml_vec_each(map, &self->list) {
		if (map->pid == pid)
			return map;
	}
	return NULL;
}

bool tml_jit_maps_follows(const struct tml_jit_maps *self, int32_t pid)
{
	return find(self, pid);
}

struct tml_error *tml_jit_maps_follow(struct tml_jit_maps *self, int32_t pid, int64_t born_unix_ns)
{
	if (find(self, pid))
		return NULL;
	struct tml_jit_map map = { pid, tml_procfs_own_pid(pid), .born_unix_ns = born_unix_ns };
	return tml_vec_push(&self->list, map) ? NULL : tml_error_nomem();
}

/** Anybody may have put anything in /tmp. Returns -1 unless it is a file, and new enough. */
static int open_if_fresh(const char *path, const struct tml_jit_map *map, uint64_t *ret_size)
{
	struct stat status;
	if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_mtime + SLACK_S < map->born_unix_ns / TML_NS_PER_S)
		return -1;
	*ret_size = (uint64_t)status.st_size;
	return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

/** While the process lives, its own /tmp can be reached, which need not be ours. */
static int open_map(const struct tml_jit_map *map, uint64_t *ret_size)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%" PRId32 "/root/tmp/perf-%" PRId32 ".map", map->pid,
		 map->own_pid);
	int fd = open_if_fresh(path, map, ret_size);
	if (fd >= 0 || map->own_pid != map->pid)
		return fd;
	return open_if_fresh(strstr(path, "/tmp"), map, ret_size);
}

static int compare_lines(const void *left, const void *right)
{
	const struct tml_area *a = left, *b = right;
	return TML_COMPARE(a->value, b->value);
}

static struct tml_error *record_lines(struct tml_jit_maps *self, const struct tml_jit_map *map,
				      struct tml_listing *listing)
{
	TML_TRY(tml_listing_parse_jit_map(listing));
	if (listing->bad_lines)
		tml_warn(self->monitor,
			 "/tmp/perf-%" PRId32 ".map has lines that are not 'ADDRESS SIZE NAME', so "
			 "the code that they list will have no name",
			 map->own_pid);
	tml_vec_sort(&listing->areas.list, compare_lines);
	tml_vec_each(area, &listing->areas.list) {
		struct tml_journal_symbol symbol = { area->start, area->end - area->start,
						     tml_text_of(listing->text.data +
								 area->value) };
		tml_journal_jit_symbol(self->journal, map->pid, symbol);
	}
	return tml_journal_flush(self->journal);
}

/** Does not advance if the process is still writing the next line. */
static struct tml_error *read_chunk(struct tml_jit_maps *self, struct tml_jit_map *map, int fd)
{
	TML_AUTO(tml_listing_deinit) struct tml_listing listing = { 0 };
	char *chunk = tml_buf_reserve(&listing.text, CHUNK_SIZE);
	if (!chunk)
		return tml_error_nomem();
	ssize_t size = pread(fd, chunk, CHUNK_SIZE, (off_t)map->offset);
	const char *newline = size > 0 ? memrchr(chunk, '\n', (size_t)size) : NULL;
	if (!newline && size < CHUNK_SIZE)
		return NULL;
	tml_buf_commit(&listing.text, newline ? newline + 1 : chunk + CHUNK_SIZE);
	map->offset += listing.text.size;
	return record_lines(self, map, &listing);
}

static struct tml_error *read_map(struct tml_jit_maps *self, struct tml_jit_map *map)
{
	uint64_t size = 0;
	TML_AUTO(tml_close) int fd = open_map(map, &size);
	if (fd < 0)
		return NULL;
	if (size < map->offset) // it was written anew
		map->offset = 0;
	size = TML_MIN(size, (uint64_t)TML_MAX_LISTING_MIB << 20);
	for (uint64_t before = UINT64_MAX; map->offset < size && map->offset != before;) {
		before = map->offset;
		TML_TRY(read_chunk(self, map, fd));
	}
	return NULL;
}

struct tml_error *tml_jit_maps_read(struct tml_jit_maps *self)
{
	tml_vec_each(map, &self->list)
		TML_TRY(read_map(self, map));
	return NULL;
}

struct tml_error *tml_jit_maps_end(struct tml_jit_maps *self, int32_t pid)
{
	struct tml_jit_map *place = find(self, pid);
	if (!place)
		return NULL;
	struct tml_jit_map map = *place;
	*place = self->list.data[--self->list.count];
	return read_map(self, &map);
}

void tml_jit_maps_deinit(struct tml_jit_maps *self)
{
	tml_vec_deinit(&self->list);
}
