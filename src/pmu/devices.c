#include "pmu/devices.h"

#include "base/suggest.h"
#include "base/text.h"

static struct tml_device fixed_device(const struct tml_devices *devices, const char *name,
				      uint32_t type, enum tml_pmu_kind kind)
{
	return (struct tml_device){
		.pmu = { .name = name, .family = name, .type = type, .kind = kind },
		.arena = devices->arena,
		.folder = tml_arena_printf(devices->arena, "%s/%s", devices->folder, name),
		.is_read = true,
	};
}

struct tml_error *tml_devices_init(struct tml_devices *devices, const char *sysfs,
				   struct tml_arena *arena)
{
	*devices = (struct tml_devices){
		.arena = arena,
		.folder = tml_arena_printf(arena, "%s/bus/event_source/devices", sysfs),
	};
	if (!devices->folder)
		return tml_error_nomem();
	devices->software = fixed_device(devices, "software", PERF_TYPE_SOFTWARE, TML_PMU_KERNEL);
	devices->tracepoint =
		fixed_device(devices, "tracepoint", PERF_TYPE_TRACEPOINT, TML_PMU_KERNEL);
	devices->no_cpu = fixed_device(devices, "cpu", PERF_TYPE_RAW, TML_PMU_CORE);
	bool is_whole =
		devices->software.folder && devices->tracepoint.folder && devices->no_cpu.folder;
	return is_whole ? NULL : tml_error_nomem();
}

static void device_deinit(struct tml_device *device)
{
	tml_vec_deinit(&device->fields);
	tml_vec_deinit(&device->aliases);
}

void tml_devices_deinit(struct tml_devices *devices)
{
	tml_vec_each(pmu, &devices->all)
		device_deinit(tml_device_of(*pmu));
	device_deinit(&devices->software);
	device_deinit(&devices->tracepoint);
	device_deinit(&devices->no_cpu);
	tml_vec_deinit(&devices->all);
	tml_vec_deinit(&devices->cores);
}

static const char *without_uncore(const char *name)
{
	const char *rest = tml_after_prefix(name, "uncore_");
	return rest ? rest : name;
}

/** Only digits number a box: `uncore_iio_free_running_0` is not one of the `iio`. */
static const char *family_of(const char *name, struct tml_arena *arena)
{
	name = without_uncore(name);
	const char *number = strrchr(name, '_');
	bool is_box = number && number[1] && !number[1 + strspn(number + 1, "0123456789")];
	return is_box ? tml_arena_copy(arena, name, (size_t)(number - name)) : name;
}

static bool add_device(struct tml_devices *devices, const char *name)
{
	if (strcmp(name, "software") == 0 || strcmp(name, "tracepoint") == 0)
		return true;
	struct tml_device *device = tml_arena_alloc(devices->arena, sizeof(*device));
	if (!device)
		return false;
	*device = (struct tml_device){
		.pmu = { .name = name, .family = family_of(name, devices->arena) },
		.arena = devices->arena,
		.folder = tml_arena_printf(devices->arena, "%s/%s", devices->folder, name),
	};
	return device->pmu.family && device->folder && tml_vec_push(&devices->all, &device->pmu);
}

static int compare_pmus(const void *a, const void *b)
{
	const struct tml_pmu *x = *(const struct tml_pmu *const *)a;
	const struct tml_pmu *y = *(const struct tml_pmu *const *)b;
	int order = strcmp(x->family, y->family);
	return order ? order : strverscmp(x->name, y->name);
}

static struct tml_error *list_devices(struct tml_devices *devices)
{
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names names = { 0 };
	TML_TRY(tml_sysfs_list((struct tml_sysfs_file){ devices->folder, "", devices->arena },
			       &names));
	bool is_whole = tml_vec_push(&devices->all, &devices->software.pmu) &&
			tml_vec_push(&devices->all, &devices->tracepoint.pmu);
	tml_vec_each(name, &names.list)
		is_whole &= add_device(devices, *name);
	if (!is_whole) {
		devices->all.count = 0;
		return tml_error_nomem();
	}
	tml_vec_sort(&devices->all, compare_pmus);
	return NULL;
}

struct tml_error *tml_devices_list(struct tml_devices *devices, struct tml_pmus *ret)
{
	if (!devices->all.count)
		TML_TRY(list_devices(devices));
	*ret = (struct tml_pmus){ devices->all.data, devices->all.count };
	return NULL;
}

/** Sets the kind of @p device if it has a list of CPUs of that @p name. */
static struct tml_error *read_cpus(struct tml_device *device, const char *name,
				   enum tml_pmu_kind kind)
{
	struct tml_sysfs_file file = { device->folder, name, device->arena };
	struct tml_error *err = tml_sysfs_cpus(file, &device->pmu.cpus);
	if (err)
		return tml_unless_missing(err);
	device->pmu.kind = kind;
	device->is_offline = !device->pmu.cpus.count;
	return NULL;
}

struct tml_error *tml_device_read(struct tml_device *device)
{
	if (device->is_read)
		return NULL;
	struct tml_pmu *pmu = &device->pmu;
	int64_t type = 0;
	TML_TRY(tml_sysfs_integer((struct tml_sysfs_file){ device->folder, "type", device->arena },
				  0, UINT32_MAX, &type));
	pmu->type = (uint32_t)type;
	TML_TRY(read_cpus(device, "cpumask", TML_PMU_UNCORE));
	if (pmu->kind != TML_PMU_UNCORE && tml_after_prefix(pmu->name, "uncore_"))
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s: it has no file 'cpumask'; copy the tree again",
				     device->folder);
	if (pmu->kind != TML_PMU_UNCORE)
		TML_TRY(read_cpus(device, "cpus", TML_PMU_CORE));
	if (strcmp(pmu->name, "cpu") == 0)
		pmu->kind = TML_PMU_CORE;
	device->is_read = true;
	return NULL;
}

static struct tml_pmus match(struct tml_pmus all, const char *name)
{
	const char *family = without_uncore(name);
	struct tml_pmus boxes = { 0 };
	for (size_t i = 0; i < all.count; i++) {
		if (strcmp(all.items[i]->name, name) == 0)
			return (struct tml_pmus){ &all.items[i], 1 };
		if (strcmp(all.items[i]->family, family) == 0 && !boxes.count++)
			boxes.items = &all.items[i];
	}
	return boxes;
}

struct tml_error *tml_devices_find(struct tml_devices *devices, const char *name,
				   struct tml_pmus *ret)
{
	struct tml_pmus all = { 0 };
	TML_TRY(tml_devices_list(devices, &all));
	*ret = match(all, name);
	for (size_t i = 0; i < ret->count; i++)
		TML_TRY(tml_device_read(tml_device_of(ret->items[i])));
	return NULL;
}

static int compare_cores(const void *a, const void *b)
{
	// `cpu_core` has the lowest type, that of raw events.
	return TML_COMPARE((*(const struct tml_pmu *const *)a)->type,
			   (*(const struct tml_pmu *const *)b)->type);
}

static struct tml_error *list_cores(struct tml_devices *devices)
{
	struct tml_pmus all = { 0 };
	TML_TRY(tml_devices_list(devices, &all));
	devices->cores.count = 0;
	for (size_t i = 0; i < all.count; i++) {
		struct tml_device *device = tml_device_of(all.items[i]);
		if (tml_after_prefix(device->pmu.name, "uncore_"))
			continue; // a server has hundreds
		TML_TRY(tml_device_read(device));
		if (device->pmu.kind == TML_PMU_CORE && !device->is_offline &&
		    !tml_vec_push(&devices->cores, &device->pmu))
			return tml_error_nomem();
	}
	tml_vec_sort(&devices->cores, compare_cores);
	devices->has_listed_cores = true;
	return NULL;
}

struct tml_error *tml_devices_cores(struct tml_devices *devices, struct tml_pmus *ret)
{
	if (!devices->has_listed_cores)
		TML_TRY(list_cores(devices));
	*ret = (struct tml_pmus){ devices->cores.data, devices->cores.count };
	return NULL;
}

struct tml_error *tml_devices_lack(struct tml_devices *devices, const char *name)
{
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_devices_cores(devices, &cores));
	bool is_core = strcmp(name, "cpu") == 0 || tml_after_prefix(name, "cpu_");
	if (!cores.count && (is_core || tml_after_prefix(name, "uncore_")))
		return tml_error_new(
			TML_ERROR_MISSING,
			"this machine exposes no hardware counters, as is usual in a virtual one "
			"(%s has no PMU of the CPU); use software events such as task-clock, or turn on the virtual PMU",
			devices->folder);
	struct tml_error *err = tml_error_new(TML_ERROR_MISSING, "there is no PMU '%s' in %s", name,
					      devices->folder);
	if (is_core) {
		for (size_t i = 0; i < cores.count; i++)
			err = tml_error_suffix(err, "%s%s", i ? " and " : "; its cores have ",
					       cores.items[i]->name);
		return err;
	}
	if (tml_after_prefix(name, "uncore_"))
		return tml_error_suffix(
			err, "; this model lacks the unit, or needs a newer kernel to drive it");
	struct tml_suggestion suggestion = { .typed = name };
	tml_vec_each(pmu, &devices->all)
		tml_suggestion_offer(&suggestion, (*pmu)->family);
	return tml_suggestion_add(&suggestion, err, "see 'tracemill pmu list'");
}
