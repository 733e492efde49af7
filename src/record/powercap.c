// A zone is /sys/class/powercap/intel-rapl:N, or intel-rapl:N:M within that. N is not the package:
// the zone's name tells. intel-rapl-mmio:N shows a package a second time.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "record/meter.h"

#define ZONE_PREFIX "intel-rapl:"
/** At a kilowatt, the shortest known range lasts little longer. */
#define MAX_PAUSE_NS (60 * TML_NS_PER_S)

enum {
	PJ_PER_UJ = 1000000
};

static bool parse_package(const char *name, uint32_t *ret)
{
	const char *digits = tml_after_prefix(name, "package-");
	if (!digits)
		return false;
	char *end;
	unsigned long package = strtoul(digits, &end, 10);
	*ret = (uint32_t)package;
	return end > digits && package <= INT32_MAX && (!*end || tml_after_prefix(end, "-die-"));
}

/** @p top is the name of the outermost zone, and @p inner that of one in it, or NULL. */
static bool identify(const char *top, const char *inner, struct tml_rapl_meter *meter)
{
	if (!parse_package(top, &meter->package)) {
		meter->domain = TML_RAPL_PLATFORM;
		return !inner && strcmp(top, tml_rapl_domain_names[TML_RAPL_PLATFORM]) == 0;
	}
	meter->domain = TML_RAPL_PACKAGE;
	if (!inner)
		return true;
	for (meter->domain = TML_RAPL_CORES; meter->domain <= TML_RAPL_RAM; meter->domain++) {
		if (strcmp(inner, tml_rapl_domain_names[meter->domain]) == 0)
			return true;
	}
	return false;
}

static struct tml_error *check_readable(const char *folder)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/energy_uj", folder);
	if (faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0 || errno != EACCES)
		return NULL;
	return tml_error_new(
		TML_ERROR_MISSING,
		"%s: only root may read it, since Linux 5.10; run as root, or have root "
		"make it readable",
		path);
}

static struct tml_error *read_counter(const struct tml_rapl_meter *meter, int64_t *ret)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_sysfs_file file = { meter->name, "energy_uj", &arena };
	return tml_sysfs_integer(file, 0, meter->range_uj, ret);
}

static struct tml_error *add_zone(const char *zones, const char *zone,
				  struct tml_rapl_meters *meters)
{
	struct tml_arena *arena = &meters->arena;
	size_t top_size = strlen(ZONE_PREFIX) + strcspn(zone + strlen(ZONE_PREFIX), ":");
	const char *folder = tml_arena_printf(arena, "%s/%s", zones, zone);
	const char *top_folder = tml_arena_printf(arena, "%s/%.*s", zones, (int)top_size, zone);
	if (!folder || !top_folder)
		return tml_error_nomem();
	const char *top = "", *inner = NULL;
	TML_TRY(tml_sysfs_text((struct tml_sysfs_file){ top_folder, "name", arena }, &top));
	if (zone[top_size])
		TML_TRY(tml_sysfs_text((struct tml_sysfs_file){ folder, "name", arena }, &inner));
	struct tml_rapl_meter meter = { .name = folder, .fd = -1 };
	if (!identify(top, inner, &meter))
		return NULL;
	TML_TRY(check_readable(folder));
	struct tml_sysfs_file range = { folder, "max_energy_range_uj", arena };
	TML_TRY(tml_sysfs_integer(range, 1, INT64_MAX / 2, &meter.range_uj));
	TML_TRY(read_counter(&meter, &meter.last_uj));
	return tml_vec_push(&meters->list, meter) ? NULL : tml_error_nomem();
}

struct tml_error *tml_powercap_open(const char *sysfs, struct tml_rapl_meters *meters)
{
	const char *zones = tml_arena_printf(&meters->arena, "%s/class/powercap", sysfs);
	if (!zones)
		return tml_error_nomem();
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names names = { 0 };
	TML_TRY(tml_sysfs_list((struct tml_sysfs_file){ sysfs, "class/powercap", &meters->arena },
			       &names));
	tml_vec_each(name, &names.list) {
		if (tml_after_prefix(*name, ZONE_PREFIX))
			TML_TRY(add_zone(zones, *name, meters));
	}
	return NULL;
}

struct tml_error *tml_powercap_read(struct tml_rapl_meter *meter, unsigned __int128 *ret)
{
	int64_t now_uj = 0;
	TML_TRY(read_counter(meter, &now_uj));
	int64_t wrap_uj = now_uj < meter->last_uj ? meter->range_uj : 0;
	meter->total_uj += (uint64_t)(now_uj - meter->last_uj + wrap_uj);
	meter->last_uj = now_uj;
	*ret = (unsigned __int128)meter->total_uj * PJ_PER_UJ;
	return NULL;
}

struct tml_error *tml_powercap_check_pause(struct tml_uptime before, struct tml_uptime now)
{
	if (now.asleep_ns - before.asleep_ns > TML_NS_PER_S)
		return tml_error_new(TML_ERROR_MISSING, "the machine was suspended, which resets "
							"powercap's counters; measure again");
	int64_t pause_ns = now.awake_ns - before.awake_ns;
	if (pause_ns <= MAX_PAUSE_NS)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "tracemill stood still for %s, in which powercap's counters may have "
			     "wrapped twice; measure again, and do not stop it or block its output",
			     tml_duration_label((uint64_t)pause_ns).text);
}
