#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "pmu/private.h"

static struct tml_error *check_sysfs(const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0)
		return tml_cannot_open(errno, path);
	if (S_ISDIR(status.st_mode))
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it is not a folder that stands for /sys; unpack an archive first",
			     path);
}

struct tml_error *tml_platform_open(const struct tml_platform_opts *opts, struct tml_platform **ret)
{
	static const struct tml_monitor nobody;
	TML_TRY(tml_perfmon_check(opts));
	if (opts->sysfs)
		TML_TRY(check_sysfs(opts->sysfs));
	TML_AUTO(tml_platform_drop) struct tml_platform *platform = calloc(1, sizeof(*platform));
	if (!platform)
		return tml_error_nomem();
	platform->opts = *opts;
	platform->opts.sysfs = opts->sysfs ? opts->sysfs : "/sys";
	platform->opts.monitor = opts->monitor ? opts->monitor : &nobody;
	platform->perfmon.opts = &platform->opts;
	platform->perfmon.arena = &platform->arena;
	TML_TRY(tml_devices_init(&platform->devices, platform->opts.sysfs, &platform->arena));
	*ret = TML_TAKE(platform);
	return NULL;
}

void tml_platform_close(struct tml_platform *platform)
{
	if (!platform)
		return;
	tml_perfmon_deinit(&platform->perfmon);
	tml_devices_deinit(&platform->devices);
	tml_arena_deinit(&platform->arena);
	free(platform);
}

const char *tml_platform_sysfs(const struct tml_platform *platform)
{
	return platform->opts.sysfs;
}

struct tml_error *tml_platform_pmus(struct tml_platform *platform, const char *name,
				    struct tml_pmus *ret)
{
	return tml_devices_find(&platform->devices, name, ret);
}

struct tml_error *tml_platform_core_pmus(struct tml_platform *platform, struct tml_pmus *ret)
{
	return tml_devices_cores(&platform->devices, ret);
}

static struct tml_error *note_hybrid(struct tml_platform *platform)
{
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_devices_cores(&platform->devices, &cores));
	platform->perfmon.is_hybrid = cores.count && tml_after_prefix(cores.items[0]->name, "cpu_");
	return NULL;
}

struct tml_error *tml_platform_files(struct tml_platform *platform, enum tml_perfmon_sort sort,
				     struct tml_perfmon_files *ret)
{
	TML_TRY(note_hybrid(platform));
	return tml_perfmon_files(&platform->perfmon, sort, ret);
}

struct tml_error *tml_platform_catalog(struct tml_platform *platform, bool needs_uncore,
				       const struct tml_catalog **ret)
{
	*ret = &platform->perfmon.catalog;
	TML_TRY(note_hybrid(platform));
	return tml_perfmon_load(&platform->perfmon, needs_uncore);
}
