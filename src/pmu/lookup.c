#include "pmu/lookup.h"

#include "pmu/builtin.h"
#include "pmu/encode.h"
#include "pmu/tracepoints.h"

/** The kernel's pseudo-encodings for top-down: event 0, with these umasks. */
enum {
	SLOTS_COUNTER = 3,
	FIRST_TOPDOWN_CONFIG = 0x8000,
	TOPDOWN_CONFIG_MASK = 0xf8ff,
};

/** Where all cores are of the big type, the kernel has only `cpu`. */
static bool has_role(const struct tml_pmu *pmu, const char *core_pmu)
{
	return !core_pmu || strcmp(pmu->name, core_pmu) == 0 ||
	       (strcmp(pmu->name, "cpu") == 0 && strcmp(core_pmu, "cpu_core") == 0);
}

static bool is_among(struct tml_pmus pmus, const struct tml_pmu *pmu)
{
	for (size_t i = 0; i < pmus.count; i++) {
		if (pmus.items[i] == pmu)
			return true;
	}
	return false;
}

static bool is_wanted(const struct tml_lookup *lookup, const struct tml_pmu *pmu)
{
	return !tml_device_of(pmu)->is_offline &&
	       (pmu->kind != TML_PMU_CORE || has_role(pmu, lookup->opts->core_pmu)) &&
	       (!lookup->only.count || is_among(lookup->only, pmu));
}

/** Returns NULL if memory is short. */
static struct tml_pmu_instance *add_instance(struct tml_lookup *lookup, const struct tml_pmu *pmu)
{
	size_t index = lookup->instances.count;
	if (!tml_vec_cover(&lookup->instances, index))
		return NULL;
	struct tml_pmu_instance *instance = &lookup->instances.data[index];
	instance->pmu = pmu;
	instance->attr.type = pmu->type;
	instance->attr.size = sizeof(instance->attr);
	instance->scale = 1;
	instance->unit = "";
	return instance;
}

struct tml_error *tml_lookup_check_scope(const struct tml_lookup *lookup, bool is_uncore)
{
	enum tml_pmu_scope scope = lookup->opts->scope;
	if (scope != TML_PMU_SCOPE_ANY && is_uncore != (scope == TML_PMU_SCOPE_UNCORE))
		return tml_error_new(TML_ERROR_QUERY, "it is %s; move it to the %s events",
				     is_uncore ? "an uncore event, not a core event"
					       : "a core event, not an uncore event",
				     is_uncore ? "uncore" : "core");
	const struct tml_pmu *named = lookup->only.count ? lookup->only.items[0] : NULL;
	if (named && is_uncore != (named->kind == TML_PMU_UNCORE))
		return tml_error_new(
			TML_ERROR_QUERY,
			"it is %s event, but %s is %s PMU; give the event's name alone",
			is_uncore ? "an uncore" : "a core", named->name,
			is_uncore ? "not an uncore" : "an uncore");
	return NULL;
}

static struct tml_error *add_builtin(struct tml_lookup *lookup, const struct tml_builtin *builtin,
				     const struct tml_pmu *pmu)
{
	if (!is_wanted(lookup, pmu))
		return NULL;
	struct tml_pmu_instance *instance = add_instance(lookup, pmu);
	if (!instance)
		return tml_error_nomem();
	instance->attr.config = builtin->config;
	instance->unit = builtin->unit;
	if (builtin->type == PERF_TYPE_RAW)
		return NULL;
	instance->attr.type = builtin->type;
	// With several types of core, the upper half says which of them a generic event is for.
	if (pmu->kind == TML_PMU_CORE &&
	    (lookup->platform->devices.cores.count > 1 || tml_after_prefix(pmu->name, "cpu_")))
		instance->attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
	return NULL;
}

struct tml_error *tml_lookup_builtin(struct tml_lookup *lookup, const char *name)
{
	struct tml_builtin builtin;
	if (!tml_builtin_find(name, &builtin))
		return NULL;
	struct tml_devices *devices = &lookup->platform->devices;
	lookup->name = tml_arena_strdup(devices->arena, builtin.name);
	if (!lookup->name)
		return tml_error_nomem();
	if (builtin.type == PERF_TYPE_RAW && lookup->only.count) {
		for (size_t i = 0; i < lookup->only.count; i++)
			TML_TRY(add_builtin(lookup, &builtin, lookup->only.items[i]));
		return NULL;
	}
	TML_TRY(tml_lookup_check_scope(lookup, false));
	if (builtin.type == PERF_TYPE_SOFTWARE)
		return add_builtin(lookup, &builtin, &devices->software.pmu);
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_devices_cores(devices, &cores));
	for (size_t i = 0; i < cores.count; i++)
		TML_TRY(add_builtin(lookup, &builtin, cores.items[i]));
	// These need no sysfs, so the kernel has the last word on whether it can count them.
	return cores.count ? NULL : add_builtin(lookup, &builtin, &devices->no_cpu.pmu);
}

static struct tml_error *has_slots(const struct tml_pmu *pmu, bool *ret)
{
	const char *slots = NULL;
	TML_TRY(tml_device_find_alias(tml_device_of(pmu), "slots", &slots));
	*ret = slots;
	return NULL;
}

static struct tml_error *add_alias(struct tml_lookup *lookup, const struct tml_pmu *pmu,
				   const char *name)
{
	struct tml_device *device = tml_device_of(pmu);
	const char *alias = NULL;
	TML_TRY(tml_device_find_alias(device, name, &alias));
	if (!alias)
		return NULL;
	TML_TRY(tml_device_read(device));
	if (!is_wanted(lookup, pmu) ||
	    (lookup->instances.count && lookup->instances.data[0].pmu->kind != pmu->kind))
		return NULL;
	lookup->name = alias;
	struct tml_pmu_instance *instance = add_instance(lookup, pmu);
	return instance ? tml_device_apply_alias(device, alias, instance) : tml_error_nomem();
}

/** An Atom has aliases of the same names, but they are ordinary events with another meaning. */
static struct tml_error *add_topdown(struct tml_lookup *lookup, const char *alias)
{
	struct tml_devices *devices = &lookup->platform->devices;
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_lookup_check_scope(lookup, false));
	TML_TRY(tml_devices_cores(devices, &cores));
	if (!cores.count)
		return tml_devices_lack(devices, "cpu");
	for (size_t i = 0; i < cores.count; i++) {
		bool is_able = false;
		TML_TRY(has_slots(cores.items[i], &is_able));
		if (is_able)
			TML_TRY(add_alias(lookup, cores.items[i], alias));
	}
	lookup->name = tml_topdown_name(alias);
	if (lookup->instances.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "the core's PMU has no '%s' beside 'slots'; it needs an Ice Lake or "
			     "later, whose top-down counters a virtual machine may hide",
			     alias);
}

struct tml_error *tml_lookup_alias(struct tml_lookup *lookup, const char *name)
{
	if (tml_topdown_alias(name))
		return add_topdown(lookup, tml_topdown_alias(name));
	struct tml_devices *devices = &lookup->platform->devices;
	struct tml_pmus pmus = lookup->only, cores = { 0 };
	if (!pmus.count) {
		TML_TRY(tml_devices_cores(devices, &cores));
		TML_TRY(tml_devices_list(devices, &pmus));
	}
	for (size_t i = 0; i < cores.count; i++)
		TML_TRY(add_alias(lookup, cores.items[i], name));
	if (lookup->instances.count)
		return NULL;
	for (size_t i = 0; i < pmus.count; i++)
		TML_TRY(add_alias(lookup, pmus.items[i], name));
	return NULL;
}

struct tml_error *tml_lookup_tracepoint(struct tml_lookup *lookup, const char *name)
{
	int64_t id = -1;
	TML_TRY(tml_tracepoint_id(lookup->platform, name, &id));
	if (id < 0)
		return NULL;
	struct tml_devices *devices = &lookup->platform->devices;
	struct tml_pmu_instance *instance = add_instance(lookup, &devices->tracepoint.pmu);
	lookup->name = tml_arena_strdup(devices->arena, name);
	if (!instance || !lookup->name)
		return tml_error_nomem();
	instance->attr.config = (uint64_t)id;
	return NULL;
}

static struct tml_error *add_entry(struct tml_lookup *lookup, const struct tml_catalog_entry *entry,
				   const struct tml_pmu *pmu)
{
	struct tml_pmu_instance *instance = add_instance(lookup, pmu);
	if (!instance)
		return tml_error_nomem();
	struct tml_error *err = tml_entry_encode(entry, instance);
	return err ? tml_error_prefix(err, "by %s, ", entry->file->path) : NULL;
}

static struct tml_error *add_uncore_entry(struct tml_lookup *lookup,
					  const struct tml_catalog_entry *entry)
{
	struct tml_pmus boxes = { 0 };
	TML_TRY(tml_entry_boxes(entry, &lookup->platform->devices, &boxes, &lookup->unit_type));
	for (size_t i = 0; i < boxes.count; i++) {
		if (is_wanted(lookup, boxes.items[i]))
			TML_TRY(add_entry(lookup, entry, boxes.items[i]));
	}
	if (lookup->instances.count)
		return NULL;
	return tml_error_new(TML_ERROR_QUERY, "it is an event of uncore_%s; name that PMU, or none",
			     boxes.items[0]->family);
}

/** The first definition from @p entry on that the dialect knows, or NULL. */
static const struct tml_catalog_entry *first_known(const struct tml_lookup *lookup,
						   const struct tml_catalog_entry *entry)
{
	while (entry && entry->fields[TML_ENTRY_DEPRECATED] &&
	       lookup->opts->dialect == TML_DIALECT_TELEGRAF)
		entry = entry->next;
	return entry;
}

static struct tml_error *add_core_entry(struct tml_lookup *lookup,
					const struct tml_catalog_entry *entry,
					const struct tml_pmu *pmu)
{
	while (entry && (entry->unit || !has_role(pmu, entry->file->core_pmu)))
		entry = first_known(lookup, entry->next);
	if (!entry || !is_wanted(lookup, pmu))
		return NULL;
	if (!entry->file->core_pmu && lookup->platform->devices.cores.count > 1)
		return tml_error_new(
			TML_ERROR_QUERY,
			"this CPU has several types of core, and no mapfile says which %s is for; "
			"write cpu_core= or cpu_atom= before its path",
			entry->file->path);
	return add_entry(lookup, entry, pmu);
}

static struct tml_error *add_core_entries(struct tml_lookup *lookup,
					  const struct tml_catalog_entry *entry)
{
	struct tml_devices *devices = &lookup->platform->devices;
	struct tml_pmus cores = { 0 };
	TML_TRY(tml_devices_cores(devices, &cores));
	const struct tml_pmu *able = NULL;
	for (size_t i = 0; i < cores.count; i++) {
		TML_TRY(add_core_entry(lookup, entry, cores.items[i]));
		able = has_role(cores.items[i], entry->file->core_pmu) ? cores.items[i] : able;
	}
	if (lookup->instances.count)
		return NULL;
	if (!able)
		return tml_devices_lack(devices,
					entry->file->core_pmu ? entry->file->core_pmu : "cpu");
	return tml_error_new(TML_ERROR_QUERY, "it is an event of %s; name that PMU, or none",
			     able->name);
}

struct tml_error *tml_lookup_entry(struct tml_lookup *lookup, const struct tml_catalog_entry *entry)
{
	entry = first_known(lookup, entry);
	if (!entry)
		return tml_error_new(TML_ERROR_QUERY,
				     "it is deprecated, and so unknown in the telegraf dialect; "
				     "'tracemill pmu list' may name its successor");
	lookup->name = entry->name;
	TML_TRY(tml_lookup_check_scope(lookup, entry->unit));
	return entry->unit ? add_uncore_entry(lookup, entry) : add_core_entries(lookup, entry);
}

struct tml_error *tml_lookup_blank(struct tml_lookup *lookup)
{
	for (size_t i = 0; i < lookup->only.count; i++) {
		const struct tml_pmu *pmu = lookup->only.items[i];
		if (!tml_device_of(pmu)->is_offline && !add_instance(lookup, pmu))
			return tml_error_nomem();
	}
	if (lookup->instances.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING, "all CPUs of %s are offline; bring one online",
			     lookup->only.items[0]->name);
}

/** It goes by the bits, since an alias, a catalogue and raw terms can all spell these. */
static struct tml_error *mark_topdown(struct tml_pmu_instance *instance)
{
	uint64_t config = instance->attr.config;
	bool is_metric = (config & TOPDOWN_CONFIG_MASK) == FIRST_TOPDOWN_CONFIG, is_able = false;
	if (instance->pmu->kind == TML_PMU_CORE && instance->attr.type == instance->pmu->type &&
	    (is_metric || tml_is_slots(instance)))
		TML_TRY(has_slots(instance->pmu, &is_able));
	if (is_able && is_metric)
		instance->constraint = (struct tml_pmu_constraint){ .needs_slots = true };
	else if (is_able)
		instance->constraint.fixed = 1U << SLOTS_COUNTER;
	return NULL;
}

struct tml_error *tml_lookup_finish(const struct tml_lookup *lookup, struct tml_pmu_event *event)
{
	tml_vec_each(instance, &lookup->instances)
		TML_TRY(mark_topdown(instance));
	const struct tml_pmu *pmu = lookup->instances.data[0].pmu;
	event->name = lookup->name ? lookup->name : event->text;
	if (pmu->kind == TML_PMU_UNCORE)
		event->unit_type = lookup->unit_type ? lookup->unit_type : pmu->family;
	event->instance_count = lookup->instances.count;
	event->instances = tml_arena_copy(&lookup->platform->arena, lookup->instances.data,
					  event->instance_count * sizeof(*event->instances));
	return event->instances ? NULL : tml_error_nomem();
}
