#include "record/rapl.h"

#include "base/clock.h"
#include "base/file.h"
#include "record/meter.h"
#include "record/target.h"

const char *const tml_rapl_domain_names[TML_RAPL_DOMAINS] = {
	"package", "core", "uncore", "dram", "psys",
};

const char *const tml_rapl_event_names[TML_RAPL_DOMAINS] = {
	"energy-pkg", "energy-cores", "energy-gpu", "energy-ram", "energy-psys",
};

struct rapl {
	struct tml_rapl rapl;
	struct tml_rapl_meters meters; /**< In the order of the zones. */
	bool is_powercap;
	struct tml_uptime polled;
};

static struct tml_uptime uptime(void)
{
	int64_t all_ns = tml_clock_ns(CLOCK_BOOTTIME), awake_ns = tml_monotonic_ns();
	return (struct tml_uptime){ awake_ns, all_ns - awake_ns };
}

static void close_meters(struct tml_rapl_meters *meters)
{
	tml_vec_each(meter, &meters->list)
		tml_close(&meter->fd);
	meters->list.count = 0;
}

/** The PMU comes first, since it cannot miss a wrap-around. */
static struct tml_error *open_meters(struct rapl *self, struct tml_platform *platform)
{
	TML_AUTO(tml_error_drop)
	struct tml_error *of_pmu = tml_power_pmu_open(platform, &self->meters);
	if (!of_pmu && self->meters.list.count)
		return NULL;
	close_meters(&self->meters);
	self->is_powercap = true;
	const char *sysfs = tml_platform_sysfs(platform);
	TML_AUTO(tml_error_drop)
	struct tml_error *of_powercap = tml_powercap_open(sysfs, &self->meters);
	if (!of_powercap && self->meters.list.count)
		return NULL;
	if (of_pmu && of_powercap)
		return tml_error_new(TML_ERROR_MISSING, "%s. Or else: %s",
				     tml_error_message(of_powercap), tml_error_message(of_pmu));
	if (of_pmu || of_powercap)
		return tml_error_new(TML_ERROR_MISSING, "%s",
				     tml_error_message(of_pmu ? of_pmu : of_powercap));
	return tml_error_new(TML_ERROR_MISSING,
			     "%s has no RAPL meter, as in most virtual machines; measure on the "
			     "host, with the module rapl or intel_rapl_msr loaded",
			     sysfs);
}

static int compare_meters(const void *a, const void *b)
{
	const struct tml_rapl_meter *left = a, *right = b;
	return left->domain != right->domain ? TML_COMPARE(left->domain, right->domain)
					     : TML_COMPARE(left->package, right->package);
}

static bool starts_zone(const struct tml_rapl_meters *meters, const struct tml_rapl_meter *meter)
{
	return meter == meters->list.data || compare_meters(meter - 1, meter) != 0;
}

struct tml_error *tml_rapl_open(struct tml_platform *platform, struct tml_rapl **ret)
{
	struct rapl *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	TML_AUTO(tml_rapl_drop) struct tml_rapl *rapl = &self->rapl;
	self->polled = uptime();
	TML_TRY(open_meters(self, platform));
	tml_vec_sort(&self->meters.list, compare_meters);
	tml_vec_each(meter, &self->meters.list) {
		struct tml_rapl_zone zone = { .domain = meter->domain, .package = meter->package };
		if (starts_zone(&self->meters, meter) && !tml_vec_push(&rapl->zones, zone))
			return tml_error_nomem();
	}
	*ret = TML_TAKE(rapl);
	return NULL;
}

struct tml_error *tml_rapl_poll(struct tml_rapl *rapl)
{
	struct rapl *self = TML_CONTAINER(rapl, struct rapl, rapl);
	struct tml_uptime before = self->polled;
	self->polled = uptime();
	if (self->is_powercap)
		TML_TRY(tml_powercap_check_pause(before, self->polled));
	size_t zone_count = 0;
	tml_vec_each(meter, &self->meters.list) {
		unsigned __int128 picojoules = 0;
		TML_TRY((self->is_powercap ? tml_powercap_read : tml_power_pmu_read)(meter,
										     &picojoules));
		if (starts_zone(&self->meters, meter))
			rapl->zones.data[zone_count++].picojoules = 0;
		rapl->zones.data[zone_count - 1].picojoules += picojoules;
	}
	return NULL;
}

void tml_rapl_close(struct tml_rapl *rapl)
{
	if (!rapl)
		return;
	struct rapl *self = TML_CONTAINER(rapl, struct rapl, rapl);
	close_meters(&self->meters);
	tml_vec_deinit(&self->meters.list);
	tml_arena_deinit(&self->meters.arena);
	tml_vec_deinit(&rapl->zones);
	free(self);
}
