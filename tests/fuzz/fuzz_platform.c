/** The input is read as each text that describes a machine: a mapfile, or one of /proc or sysfs. */
#include <sys/stat.h>

#include "fuzz/files.h"
#include "pmu/format.h"
#include "pmu/mapfile.h"
#include "record/meter.h"
#include "record/sample/proc_text.h"

#define ZONE "class/powercap/intel-rapl:0"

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
	put_file("cpus", text);
	struct tml_sysfs_file file = { own_folder(), "cpus", arena };
	struct tml_cpus cpus = { 0 };
	tml_error_destroy(tml_sysfs_cpus(file, &cpus));
	for (size_t i = 1; i < cpus.count; i++) {
		if (cpus.ids[i - 1] >= cpus.ids[i])
			abort();
	}
}

/** The parts are two names, a range and two readings. No step is longer than the range. */
static void try_powercap(struct tml_text rest)
{
	static const char *const folders[] = { "class", "class/powercap", ZONE, ZONE ":0" };
	for (size_t i = 0; i < TML_COUNT(folders); i++)
		mkdir(own_path(folders[i]).text, 0700);
	put_file(ZONE "/name", take_part(&rest));
	put_file(ZONE ":0/name", take_part(&rest));
	struct tml_text range = take_part(&rest), first = take_part(&rest);
	put_file(ZONE "/max_energy_range_uj", range);
	put_file(ZONE ":0/max_energy_range_uj", range);
	put_file(ZONE "/energy_uj", first);
	put_file(ZONE ":0/energy_uj", first);

	struct tml_rapl_meters meters = { 0 };
	tml_error_destroy(tml_powercap_open(own_folder(), &meters));
	put_file(ZONE "/energy_uj", rest);
	tml_vec_each(meter, &meters.list) {
		unsigned __int128 picojoules;
		tml_error_destroy(tml_powercap_read(meter, &picojoules));
		require(meter->domain < TML_RAPL_DOMAINS);
		require(meter->total_uj <= (uint64_t)meter->range_uj);
	}
	tml_vec_deinit(&meters.list);
	tml_arena_deinit(&meters.arena);
}

static void try_process(struct tml_text text)
{
	// Unlike an arena's, this copy has nothing after it that may be read.
	TML_AUTO_FREE char *line = strndup(text.data, text.size);
	require(line);
	struct tml_thread_stat thread;
	if (tml_proc_parse_stat(line, TML_NS_PER_S / 100, &thread))
		require(strstr(line, thread.name));
	struct tml_mapping_record mapping;
	if (tml_proc_parse_code_mapping(line, &mapping))
		require(*mapping.path);
	int64_t lead_ns;
	tml_proc_parse_clock_lead(line, &lead_ns);
	int32_t pid;
	tml_proc_parse_own_pid(line, &pid);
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
	try_powercap(document.text);
	try_process(document.text);
	return 0;
}
