// The kernel extends these counters to 64 bits, so they do not wrap.
#include "model/measure.h"
#include "pmu/resolve.h"
#include "record/counter.h"
#include "record/descriptors.h"
#include "record/meter.h"
#include "record/socket.h"

static struct tml_error *open_meter(const struct tml_pmu_instance *instance, uint32_t cpu,
				    struct tml_rapl_meter *meter)
{
	struct tml_counter_spec spec = {
		.name = meter->name,
		.attr = instance->attr,
		.tid = -1,
		.cpu = (int)cpu,
		.leader_fd = -1,
	};
	spec.attr.read_format = TML_COUNTER_FORMAT;
	return tml_counter_open(&spec, &meter->fd);
}

static struct tml_error *open_domain(struct tml_platform *platform, enum tml_rapl_domain domain,
				     struct tml_rapl_meters *meters)
{
	const char *name =
		tml_arena_printf(&meters->arena, "power/%s/", tml_rapl_event_names[domain]);
	if (!name)
		return tml_error_nomem();
	struct tml_pmu_event event;
	TML_AUTO(tml_error_drop)
	struct tml_error *err =
		tml_pmu_resolve(platform, name, &(struct tml_resolve_opts){ 0 }, &event);
	if (err) // few machines have every domain
		return tml_error_code(err) == TML_ERROR_QUERY ? NULL
							      : tml_unless_missing(TML_TAKE(err));
	const struct tml_pmu_instance *instance = event.instances;
	if (strcmp(instance->unit, "Joules") != 0 || instance->scale >= 1)
		return tml_error_new(TML_ERROR_MISSING, "%s has no scale to joules; check --sysfs",
				     name);

	const struct tml_topology *topology;
	TML_TRY(tml_platform_topology(platform, &topology));
	struct tml_cpus cpus = instance->pmu->cpus;
	// Every package shows the one counter of the platform.
	size_t count = domain == TML_RAPL_PLATFORM ? TML_MIN(cpus.count, 1u) : cpus.count;
	TML_TRY(tml_descriptors_reserve(count));
	for (size_t i = 0; i < count; i++) {
		struct tml_rapl_meter meter = { domain, .name = name, .fd = -1,
						.joules_a_tick = instance->scale };
		TML_TRY(tml_socket_of(topology, instance->pmu, cpus.ids[i], &meter.package));
		if (!tml_vec_push(&meters->list, meter))
			return tml_error_nomem();
		TML_TRY(open_meter(instance, cpus.ids[i],
				   &meters->list.data[meters->list.count - 1]));
	}
	return NULL;
}

struct tml_error *tml_power_pmu_open(struct tml_platform *platform, struct tml_rapl_meters *meters)
{
	struct tml_pmus pmus;
	TML_TRY(tml_platform_pmus(platform, "power", &pmus));
	for (enum tml_rapl_domain domain = 0; pmus.count && domain < TML_RAPL_DOMAINS; domain++)
		TML_TRY(open_domain(platform, domain, meters));
	return NULL;
}

struct tml_error *tml_power_pmu_read(struct tml_rapl_meter *meter, unsigned __int128 *ret)
{
	struct tml_count count;
	TML_TRY(tml_counter_read(meter->fd, meter->name, &count));
	if (count.running_ns < count.enabled_ns)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s was not counting all the time; keep its CPU online",
				     meter->name);
	*ret = (unsigned __int128)((long double)TML_ENERGY_SCALE * count.raw *
				   meter->joules_a_tick);
	return NULL;
}
