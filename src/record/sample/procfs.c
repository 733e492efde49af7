#include "record/sample/procfs.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"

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

int64_t tml_unix_offset_ns(clockid_t clock)
{
	return tml_clock_ns(CLOCK_REALTIME) - tml_clock_ns(clock);
}

int64_t tml_procfs_clock_lead_ns(void)
{
	TML_AUTO(lines_close)
	struct lines lines = { .file = fopen("/proc/self/timens_offsets", "re") };
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		int64_t lead_ns;
		if (tml_proc_parse_clock_lead(line, &lead_ns))
			return lead_ns;
	}
	return 0;
}

struct tml_thread_facts tml_procfs_thread(struct tml_task task)
{
	struct tml_thread_facts facts = { .name = "" };
	TML_AUTO(lines_close) struct lines lines = lines_open(task, "stat");
	const char *text = lines_next(&lines, '\0');
	struct tml_thread_stat thread;
	if (!text || !tml_proc_parse_stat(text, TML_NS_PER_S / sysconf(_SC_CLK_TCK), &thread))
		return facts;
	memcpy(facts.name, thread.name, sizeof(facts.name));
	facts.parent_pid = thread.parent_pid;
	facts.born_unix_ns = tml_unix_offset_ns(CLOCK_BOOTTIME) + thread.born_ns;
	return facts;
}

int32_t tml_procfs_own_pid(int32_t pid)
{
	TML_AUTO(lines_close)
	struct lines lines = lines_open((struct tml_task){ pid, pid }, "status");
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		if (tml_proc_parse_own_pid(line, &pid))
			break;
	}
	return pid;
}

struct tml_error *tml_procfs_mappings(struct tml_task task, tml_mapping_handler *handle,
				      void *context, bool *ret_has_any)
{
	TML_AUTO(lines_close) struct lines lines = lines_open(task, "maps");
	for (const char *line; (line = lines_next(&lines, '\n'));) {
		struct tml_mapping_record mapping;
		if (!tml_proc_parse_code_mapping(line, &mapping))
			continue;
		mapping.pid = task.pid;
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
