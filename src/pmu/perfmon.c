#include "pmu/perfmon.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/content.h"
#include "base/file.h"
#include "base/shell.h"

#define MAPFILE "mapfile.csv"
#define HOME_OF_PERFMON "tracemill/perfmon"

enum {
	MAX_MAPFILE_MIB = 4,
	MAX_CATALOG_MIB = 32,
};

static const char *const system_folders[] = {
	"/usr/local/share/" HOME_OF_PERFMON,
	"/usr/share/" HOME_OF_PERFMON,
};

struct tml_error *tml_perfmon_check(const struct tml_platform_opts *opts)
{
	struct tml_cpu_model model;
	if (opts->cpuid && (!tml_cpu_model_parse(opts->cpuid, &model) || *model.stepping == '['))
		return tml_error_new(
			TML_ERROR_USAGE,
			"--cpuid takes the vendor, the family in decimal, and model and "
			"stepping in hex, such as GenuineIntel-6-8F-8, not '%s'",
			opts->cpuid);
	if (opts->perfmon && access(opts->perfmon, F_OK) != 0)
		return tml_cannot_open(errno, opts->perfmon);
	return NULL;
}

/** Sets `mapfile_path` if it is not yet set, and @p folder has one. */
static struct tml_error *try_folder(struct tml_perfmon *perfmon, const char *folder,
				    const char *below)
{
	if (perfmon->mapfile_path)
		return NULL;
	const char *path = tml_arena_printf(perfmon->arena, "%s/%s%s" MAPFILE, folder, below,
					    *below ? "/" : "");
	if (!path)
		return tml_error_nomem();
	if (access(path, F_OK) == 0)
		perfmon->mapfile_path = path;
	return NULL;
}

/** People also name the mapfile itself, or the folder in which they unpacked or cloned. */
static struct tml_error *find_named_mapfile(struct tml_perfmon *perfmon, const char *folder)
{
	if (tml_has_suffix(folder, ".csv"))
		perfmon->mapfile_path = folder;
	TML_TRY(try_folder(perfmon, folder, ""));
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names names = { 0 };
	if (!perfmon->mapfile_path)
		TML_TRY(tml_sysfs_list((struct tml_sysfs_file){ folder, "", perfmon->arena },
				       &names));
	const char *found = NULL;
	tml_vec_each(name, &names.list) {
		TML_TRY(try_folder(perfmon, folder, *name));
		const char *path = TML_TAKE(perfmon->mapfile_path);
		if (found && path)
			return tml_error_new(TML_ERROR_FORMAT,
					     "%s: it holds both %s and %s; name the folder of one",
					     folder, found, path);
		found = path ? path : found;
	}
	if (found)
		perfmon->mapfile_path = found;
	if (perfmon->mapfile_path)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it is not a folder with " MAPFILE "; unpack an archive first, "
			     "and give one JSON file with --catalog",
			     folder);
}

static const char *user_folder(struct tml_arena *arena)
{
	const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
	if (data && *data == '/')
		return tml_arena_printf(arena, "%s/" HOME_OF_PERFMON, data);
	if (home && *home)
		return tml_arena_printf(arena, "%s/.local/share/" HOME_OF_PERFMON, home);
	return system_folders[0];
}

static struct tml_error *find_mapfile(struct tml_perfmon *perfmon)
{
	if (perfmon->opts->perfmon)
		return find_named_mapfile(perfmon, perfmon->opts->perfmon);
	const char *folder = user_folder(perfmon->arena);
	if (!folder)
		return tml_error_nomem();
	TML_TRY(try_folder(perfmon, folder, ""));
	for (size_t i = 0; i < TML_COUNT(system_folders); i++)
		TML_TRY(try_folder(perfmon, system_folders[i], ""));
	if (perfmon->mapfile_path)
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf word = { 0 };
	tml_shell_put_path(&word, folder);
	return tml_error_new(TML_ERROR_MISSING,
			     "Intel's catalogue of events is not installed; get it with: "
			     "git clone --depth 1 https://github.com/intel/perfmon%s",
			     tml_buf_string(&word));
}

static struct tml_error *read_mapfile(const char *path, struct tml_arena *arena,
				      struct tml_mapfile *mapfile)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_load(path, MAX_MAPFILE_MIB, &text));
	return tml_mapfile_parse(&(struct tml_document){ path, tml_buf_text(&text) }, arena,
				 mapfile);
}

static struct tml_error *read_model(const struct tml_perfmon *perfmon, struct tml_cpu_model *ret)
{
	if (perfmon->opts->cpuid && tml_cpu_model_parse(perfmon->opts->cpuid, ret))
		return NULL;
	// The first processor is enough, and the kernel takes its time over each.
	char text[1024] = "";
	TML_AUTO(tml_close) int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && read(fd, text, sizeof(text) - 1) > 0 && tml_cpu_model_of_cpuinfo(text, ret))
		return NULL;
	return tml_error_new(TML_ERROR_MISSING, "/proc/cpuinfo names no model of x86, so Intel's "
						"events are unknown; give one with --cpuid");
}

static struct tml_error *unknown_model(const struct tml_perfmon *perfmon,
				       const struct tml_mapfile *mapfile,
				       const struct tml_cpu_model *model)
{
	const char *remedy = strcasecmp(model->vendor, "GenuineIntel") == 0
				     ? "update the folder, or use --catalog"
				     : "it has Intel's only, so use the kernel's events or --cpuid";
	tml_vec_each(row, &mapfile->rows) {
		if (!*model->stepping && tml_cpu_model_is_kin(&row->pattern, model))
			remedy =
				"this model's events depend on the stepping, so add that to --cpuid";
	}
	return tml_error_new(TML_ERROR_MISSING, "%s does not list the CPU %s-%u-%X%s%s; %s",
			     perfmon->mapfile_path, model->vendor, model->family, model->model,
			     *model->stepping ? "-" : "", model->stepping, remedy);
}

static struct tml_error *map_files(struct tml_perfmon *perfmon)
{
	if (perfmon->mapped.count)
		return NULL;
	TML_TRY(find_mapfile(perfmon));
	const char *path = perfmon->mapfile_path;
	TML_AUTO(tml_vec_deinit) struct tml_mapfile mapfile = { 0 };
	TML_TRY(read_mapfile(path, perfmon->arena, &mapfile));
	struct tml_cpu_model model = { 0 };
	TML_TRY(read_model(perfmon, &model));
	tml_vec_each(row, &mapfile.rows) {
		if (!tml_cpu_model_matches(&row->pattern, &model))
			continue;
		if (row->file.core_pmu && !tml_after_prefix(row->file.core_pmu, "cpu_"))
			tml_warn(
				perfmon->opts->monitor,
				"%s: the type of core '%s' is unknown, so those cores get no event by "
				"name; give the files as --catalog cpu_TYPE=FILE",
				path, row->file.core_pmu);
		struct tml_perfmon_source source = { row->file, .is_uncore = row->is_uncore };
		source.file.path =
			tml_arena_printf(perfmon->arena, "%.*s%s", (int)(basename(path) - path),
					 path, row->file.path);
		if (!source.file.path || !tml_vec_push(&perfmon->mapped, source)) {
			perfmon->mapped.count = 0;
			return tml_error_nomem();
		}
	}
	return perfmon->mapped.count ? NULL : unknown_model(perfmon, &mapfile, &model);
}

/** A file does not say which type of core it is for. A mapfile knows that by the file's name. */
static struct tml_error *find_core_pmu(const struct tml_perfmon *perfmon,
				       struct tml_perfmon_file *file)
{
	const char *name = basename(file->path);
	const char *folder =
		tml_arena_printf(perfmon->arena, "%.*s../..", (int)(name - file->path), file->path);
	if (!folder)
		return tml_error_nomem();
	struct tml_perfmon nearest = { .opts = perfmon->opts, .arena = perfmon->arena };
	TML_TRY(try_folder(&nearest, folder, ""));
	if (!nearest.mapfile_path)
		TML_TRY(tml_unless_missing(find_mapfile(&nearest)));
	TML_AUTO(tml_vec_deinit) struct tml_mapfile mapfile = { 0 };
	if (nearest.mapfile_path)
		TML_TRY(read_mapfile(nearest.mapfile_path, perfmon->arena, &mapfile));
	tml_vec_each(row, &mapfile.rows) {
		if (!file->core_pmu && strcmp(basename(row->file.path), name) == 0)
			file->core_pmu = row->file.core_pmu;
	}
	return NULL;
}

/** Reads "PATH" or "cpu_atom=PATH". */
static struct tml_error *add_given(struct tml_perfmon *perfmon, const char *text)
{
	struct tml_perfmon_source source = { .file.path = text };
	size_t size = strcspn(text, "=/");
	if (tml_after_prefix(text, "cpu_") && text[size] == '=') {
		source.file.path = text + size + 1;
		source.file.core_pmu = tml_arena_copy(perfmon->arena, text, size);
		if (!source.file.core_pmu)
			return tml_error_nomem();
	} else if (perfmon->is_hybrid) {
		TML_TRY(find_core_pmu(perfmon, &source.file));
	}
	return tml_vec_push(&perfmon->given, source) ? NULL : tml_error_nomem();
}

static struct tml_error *load(struct tml_perfmon *perfmon, struct tml_perfmon_source *source)
{
	if (source->is_loaded)
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_load(source->file.path, MAX_CATALOG_MIB, &text));
	struct tml_document document = { source->file.path, tml_buf_text(&text) };
	TML_TRY(tml_catalog_add(&perfmon->catalog, &document, &source->file));
	source->is_loaded = true;
	return NULL;
}

/** Only its content tells the sort of a file that the user named. */
static struct tml_error *load_given(struct tml_perfmon *perfmon, enum tml_perfmon_sort sort,
				    bool *ret_has_sort)
{
	while (perfmon->given.count < perfmon->opts->catalog_count)
		TML_TRY(add_given(perfmon, perfmon->opts->catalogs[perfmon->given.count]));
	tml_vec_each(source, &perfmon->given) {
		TML_TRY(load(perfmon, source));
		*ret_has_sort |= source->file.sort == sort;
	}
	return NULL;
}

struct tml_error *tml_perfmon_files(struct tml_perfmon *perfmon, enum tml_perfmon_sort sort,
				    struct tml_perfmon_files *ret)
{
	bool is_given = false;
	TML_TRY(load_given(perfmon, sort, &is_given));
	if (!is_given)
		TML_TRY(map_files(perfmon));
	const struct tml_perfmon_source *sources =
		is_given ? perfmon->given.data : perfmon->mapped.data;
	size_t count = is_given ? perfmon->given.count : perfmon->mapped.count;
	struct tml_perfmon_file *files = tml_arena_array(perfmon->arena, count, sizeof(*files));
	if (!files)
		return tml_error_nomem();
	*ret = (struct tml_perfmon_files){ .items = files };
	for (size_t i = 0; i < count; i++) {
		if (sources[i].file.sort == sort)
			files[ret->count++] = sources[i].file;
	}
	return NULL;
}

static struct tml_error *load_mapped(struct tml_perfmon *perfmon, bool is_uncore)
{
	tml_vec_each(source, &perfmon->mapped) {
		if (source->file.sort != TML_PERFMON_EVENTS || source->is_uncore != is_uncore)
			continue;
		if (!source->is_loaded && access(source->file.path, F_OK) != 0)
			return tml_error_new(
				TML_ERROR_OS,
				"%s: the mapfile lists it for this CPU, but it is not there; "
				"get it from Intel's perfmon",
				source->file.path);
		TML_TRY(load(perfmon, source));
	}
	return NULL;
}

struct tml_error *tml_perfmon_load(struct tml_perfmon *perfmon, bool needs_uncore)
{
	bool is_given = false;
	TML_TRY(load_given(perfmon, TML_PERFMON_EVENTS, &is_given));
	if (is_given)
		return NULL;
	TML_TRY(map_files(perfmon));
	TML_TRY(load_mapped(perfmon, false));
	return needs_uncore ? load_mapped(perfmon, true) : NULL;
}

void tml_perfmon_deinit(struct tml_perfmon *perfmon)
{
	tml_catalog_deinit(&perfmon->catalog);
	tml_vec_deinit(&perfmon->given);
	tml_vec_deinit(&perfmon->mapped);
}
