/** The input is read as each text that describes a machine: a mapfile, cpuinfo or one of sysfs. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/fuzz.h"
#include "pmu/format.h"
#include "pmu/mapfile.h"

static void try_mapfile(const struct tml_document *document, struct tml_arena *arena)
{
	struct tml_cpu_model model;
	tml_cpu_model_of_cpuinfo(document->text.data, &model);
	TML_AUTO(tml_vec_deinit) struct tml_mapfile mapfile = { 0 };
	tml_error_destroy(tml_mapfile_parse(document, arena, &mapfile));
	tml_vec_each(row, &mapfile.rows) {
		if (!*row->file.path || !tml_cpu_model_is_kin(&row->pattern, &row->pattern))
			abort();
		tml_cpu_model_matches(&row->pattern, &model);
	}
}

/** A value reads back from its field, and clearing that leaves nothing. */
static void try_format(const char *text)
{
	struct tml_term_format format;
	if (!tml_term_format_parse(text, &format))
		return;
	uint64_t value = 0x9e3779b97f4a7c15 & tml_term_format_most(&format);
	struct perf_event_attr attr = { 0 };
	tml_term_format_add(&format, value, &attr);
	if (tml_term_format_get(&format, &attr) != value)
		abort();
	tml_term_format_clear(&format, &attr);
	if (attr.config || attr.config1 || attr.config2)
		abort();
}

static void try_cpus(struct tml_text text, struct tml_arena *arena)
{
	TML_AUTO(tml_close) int fd = memfd_create("cpus", 0);
	if (fd < 0 || write(fd, text.data, text.size) != (ssize_t)text.size)
		abort();
	struct tml_sysfs_file file = { "/proc/self/fd", tml_arena_printf(arena, "%d", fd), arena };
	struct tml_cpus cpus = { 0 };
	tml_error_destroy(tml_sysfs_cpus(file, &cpus));
	for (size_t i = 1; i < cpus.count; i++) {
		if (cpus.ids[i - 1] >= cpus.ids[i])
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_document document = { "a.csv", { tml_arena_copy(&arena, data, size), size } };
	if (!document.text.data)
		abort();
	try_mapfile(&document, &arena);
	try_format(document.text.data);
	try_cpus(document.text, &arena);
	return 0;
}
