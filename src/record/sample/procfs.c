#include "record/sample/procfs.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

/** Of a thread's `stat`, counted from the first after its name. */
enum {
	PARENT_FIELD = 1,
	START_FIELD = 19,
};

/** Of a line of `maps`. */
enum {
	PERMISSIONS_FIELD = 1,
	OFFSET_FIELD,
	INODE_FIELD = 4,
	PATH_FIELD,
};

struct lines {
	FILE *file;
	char *line;
	size_t capacity;
};

static struct lines lines_open(struct tml_task task, const char *name)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%" PRId32 "/task/%" PRId32 "/%s", task.pid, task.tid,
		 name);
	return (struct lines){ .file = fopen(path, "re") };
}

/** Returns what comes before the next @p end, or NULL. */
static const char *lines_next(struct lines *lines, char end)
{
	ssize_t size = lines->file ? getdelim(&lines->line, &lines->capacity, end, lines->file) : 0;
	if (size <= 0)
		return NULL;
	if (lines->line[size - 1] == end)
		lines->line[size - 1] = '\0';
	return lines->line;
}

static void lines_close(struct lines *lines)
{
	if (lines->file)
		fclose(lines->file);
	free(lines->line);
}

/** Returns the text from field @p index on, which is empty if there are fewer. */
static const char *field(const char *text, int index)
{
	for (text += strspn(text, " "); index--; text += strspn(text, " "))
		text += strcspn(text, " ");
	return text;
}

int64_t tml_unix_offset_ns(clockid_t clock)
{
	return tml_clock_ns(CLOCK_REALTIME) - tml_clock_ns(clock);
}

int64_t tml_procfs_clock_lead_ns(void)
{
	TML_AUTO(lines_close)
	struct lines lines = { .file = fopen("/proc/self/timens_offsets", "re") };
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		if (tml_after_prefix(line, "monotonic "))
			return strtoll(field(line, 1), NULL, 10) * TML_NS_PER_S +
			       strtoll(field(line, 2), NULL, 10);
	}
	return 0;
}

struct tml_thread_facts tml_procfs_thread(struct tml_task task)
{
	struct tml_thread_facts facts = { .name = "" };
	TML_AUTO(lines_close) struct lines lines = lines_open(task, "stat");
	// The name is in parentheses, and may hold more of those, or a newline.
	const char *text = lines_next(&lines, '\0');
	const char *open = text ? strchr(text, '(') : NULL,
		   *close = open ? strrchr(open, ')') : NULL;
	if (!close)
		return facts;
	snprintf(facts.name, sizeof(facts.name), "%.*s", (int)(close - open - 1), open + 1);
	facts.parent_pid = (int32_t)strtol(field(close + 1, PARENT_FIELD), NULL, 10);
	int64_t ticks = strtoll(field(close + 1, START_FIELD), NULL, 10);
	facts.born_unix_ns =
		tml_unix_offset_ns(CLOCK_BOOTTIME) + ticks * (TML_NS_PER_S / sysconf(_SC_CLK_TCK));
	return facts;
}

int32_t tml_procfs_own_pid(int32_t pid)
{
	TML_AUTO(lines_close)
	struct lines lines = lines_open((struct tml_task){ pid, pid }, "status");
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		if (tml_after_prefix(line, "NStgid:\t"))
			return (int32_t)strtol(strrchr(line, '\t'), NULL, 10);
	}
	return pid;
}

struct tml_error *tml_procfs_mappings(struct tml_task task, tml_mapping_handler *handle,
				      void *context, bool *ret_has_any)
{
	TML_AUTO(lines_close) struct lines lines = lines_open(task, "maps");
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		const char *permissions = field(line, PERMISSIONS_FIELD);
		const char *path = field(line, PATH_FIELD);
		if (!memchr(permissions, 'x', strcspn(permissions, " ")))
			continue;
		char *dash;
		struct tml_mapping_record mapping = {
			.pid = task.pid,
			.start = strtoull(line, &dash, 16),
			.offset = strtoull(field(line, OFFSET_FIELD), NULL, 16),
			.inode = strtoull(field(line, INODE_FIELD), NULL, 10),
			.path = *path ? path : "//anon",
		};
		mapping.size = strtoull(dash + 1, NULL, 16) - mapping.start;
		*ret_has_any = true;
		TML_TRY(handle(context, &mapping));
	}
	return NULL;
}

static bool read_build_id(const char *path, struct tml_mapping_record *mapping)
{
	TML_AUTO(tml_close) int fd = -1;
	uint64_t size;
	tml_error_destroy(tml_open_regular(path, &fd, &size));
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 || status.st_ino != mapping->inode)
		return false;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const void *bytes = NULL;
	ssize_t id_size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	mapping->id = tml_build_id_of(bytes, id_size > 0 ? (size_t)id_size : 0);
	elf_end(elf);
	return true;
}

void tml_procfs_find_build_id(struct tml_mapping_record *mapping)
{
	if (mapping->id.size || !mapping->inode)
		return;
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "/proc/%" PRId32 "/root%s", mapping->pid, mapping->path);
	if (!read_build_id(path, mapping))
		read_build_id(mapping->path, mapping);
}
