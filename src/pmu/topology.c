#include "base/map.h"
#include "pmu/private.h"

/** The kernel writes -1 where the firmware does not say. Then there is one. */
static struct tml_error *read_id(struct tml_sysfs_file file, uint32_t *ret)
{
	int64_t id = 0;
	TML_TRY(tml_sysfs_integer(file, -1, INT32_MAX, &id));
	*ret = (uint32_t)TML_MAX(id, 0);
	return NULL;
}

static struct tml_error *read_place(struct tml_sysfs_file cpus, struct tml_cpu_place *place)
{
	struct tml_arena *arena = cpus.arena;
	const char *folder = tml_arena_printf(arena, "%s/cpu%u/topology", cpus.folder, place->id);
	if (!folder)
		return tml_error_nomem();
	TML_TRY(read_id((struct tml_sysfs_file){ folder, "physical_package_id", arena },
			&place->socket));
	// It came with Linux 5.3.
	TML_TRY(tml_unless_missing(
		read_id((struct tml_sysfs_file){ folder, "die_id", arena }, &place->die)));
	struct tml_cpus siblings = { 0 };
	TML_TRY(tml_sysfs_cpus((struct tml_sysfs_file){ folder, "thread_siblings_list", arena },
			       &siblings));
	place->core = siblings.count ? siblings.ids[0] : place->id;
	return NULL;
}

static struct tml_error *count_places(struct tml_topology *topology)
{
	TML_AUTO(tml_map_deinit) struct tml_map sockets = { 0 };
	TML_AUTO(tml_map_deinit) struct tml_map cores = { 0 };
	for (size_t i = 0; i < topology->cpu_count; i++) {
		const struct tml_cpu_place *place = &topology->cpus[i];
		if (!tml_map_add(&sockets, place->socket, 1) ||
		    !tml_map_add(&cores, place->core, 1))
			return tml_error_nomem();
		size_t threads = tml_map_get(&cores, place->core);
		topology->threads_per_core = TML_MAX(topology->threads_per_core, threads);
	}
	topology->socket_count = sockets.count;
	topology->core_count = cores.count;
	return NULL;
}

static struct tml_error *read_topology(struct tml_platform *platform)
{
	struct tml_arena *arena = &platform->arena;
	const char *folder = tml_arena_printf(arena, "%s/devices/system/cpu", platform->opts.sysfs);
	if (!folder)
		return tml_error_nomem();
	struct tml_sysfs_file file = { folder, "online", arena };
	struct tml_cpus online = { 0 };
	TML_TRY(tml_sysfs_cpus(file, &online));
	if (!online.count)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s/online: it lists no CPU; copy the tree again", folder);
	struct tml_cpu_place *places = tml_arena_array(arena, online.count, sizeof(*places));
	if (!places)
		return tml_error_nomem();
	for (size_t i = 0; i < online.count; i++) {
		places[i].id = online.ids[i];
		TML_TRY(read_place(file, &places[i]));
	}
	struct tml_topology topology = { .cpus = places, .cpu_count = online.count };
	TML_TRY(count_places(&topology));
	platform->topology = topology;
	return NULL;
}

struct tml_error *tml_platform_topology(struct tml_platform *platform,
					const struct tml_topology **ret)
{
	if (!platform->topology.cpus)
		TML_TRY(read_topology(platform));
	*ret = &platform->topology;
	return NULL;
}

static int compare_to_place(const void *id, const void *place)
{
	return TML_COMPARE(*(const uint32_t *)id, ((const struct tml_cpu_place *)place)->id);
}

const struct tml_cpu_place *tml_topology_cpu(const struct tml_topology *topology, uint32_t id)
{
	return bsearch(&id, topology->cpus, topology->cpu_count, sizeof(*topology->cpus),
		       compare_to_place);
}
