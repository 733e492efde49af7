#include "pmu/names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/suggest.h"
#include "pmu/builtin.h"
#include "pmu/encode.h"
#include "pmu/private.h"
#include "pmu/tracepoints.h"

enum {
	MAX_SUGGESTIONS = 3,
	MAX_HANDICAP = 2, // how much farther than the nearest name another may be
};

/** A string that is NULL means that memory ran short. */
static struct tml_error *add_name(struct tml_pmu_names *names, struct tml_pmu_name name)
{
	bool is_whole = name.name && name.pmu && name.brief && name.details;
	return is_whole && tml_vec_push(&names->list, name) ? NULL : tml_error_nomem();
}

static struct tml_error *add_builtins(struct tml_arena *arena, struct tml_pmu_names *names)
{
	struct tml_builtin builtin;
	for (size_t i = 0; tml_builtin_at(i, &builtin); i++) {
		bool is_software = builtin.type == PERF_TYPE_SOFTWARE;
		struct tml_pmu_name name = {
			.name = tml_arena_strdup(arena, builtin.name),
			.kind = builtin.type == PERF_TYPE_HW_CACHE ? "cache" : "hardware",
			.pmu = is_software ? "software" : "cpu",
			.brief = builtin.doc,
			.details = "",
		};
		if (is_software)
			name.kind = "software";
		if (builtin.synonym)
			name.details = tml_arena_printf(arena, "Also called %s", builtin.synonym);
		TML_TRY(add_name(names, name));
	}
	for (size_t i = 0; i < TML_STAT_EVENT_KINDS; i++) {
		struct tml_stat_event_name own = tml_stat_event_names[i];
		TML_TRY(add_name(names,
				 (struct tml_pmu_name){ own.name, "tool", "tool", .brief = own.doc,
							.details = "Only stat takes it" }));
	}
	return NULL;
}

static struct tml_error *add_alias(struct tml_device *device, const char *alias,
				   struct tml_pmu_names *names)
{
	struct tml_arena *arena = device->arena;
	const struct tml_pmu *pmu = &device->pmu;
	struct tml_pmu_name name = { alias, "sysfs", pmu->name, .brief = "", .details = "" };
	if (tml_after_prefix(pmu->name, "uncore_"))
		name.pmu = tml_arena_printf(arena, "uncore_%s", pmu->family);
	const char *slots = NULL;
	TML_TRY(tml_device_find_alias(device, "slots", &slots));
	if (slots && tml_topdown_name(alias))
		name.brief = tml_arena_printf(arena, "Intel's %s, in a group led by slots",
					      tml_topdown_name(alias));
	return add_name(names, name);
}

static struct tml_error *add_aliases(struct tml_devices *devices, struct tml_pmu_names *names)
{
	struct tml_pmus pmus = { 0 };
	TML_TRY(tml_devices_list(devices, &pmus));
	for (size_t i = 0; i < pmus.count; i++) {
		if (i && strcmp(pmus.items[i - 1]->family, pmus.items[i]->family) == 0)
			continue;
		struct tml_device *device = tml_device_of(pmus.items[i]);
		TML_TRY(tml_device_list_aliases(device));
		tml_vec_each(alias, &device->aliases.list)
			TML_TRY(add_alias(device, *alias, names));
	}
	return NULL;
}

static struct tml_error *add_tracepoints(struct tml_platform *platform, struct tml_pmu_names *names)
{
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names found = { 0 };
	TML_TRY(tml_tracepoints_list(platform, "*:*", &found));
	tml_vec_each(name, &found.list) {
		TML_TRY(add_name(names, (struct tml_pmu_name){ *name, "tracepoint", "tracepoint",
							       .brief = "", .details = "" }));
	}
	return NULL;
}

static const char *pmu_of(const struct tml_catalog_entry *entry, struct tml_arena *arena)
{
	if (!entry->unit)
		return entry->file->core_pmu ? entry->file->core_pmu : "cpu";
	const char *family = tml_unit_family(entry->unit, arena);
	const char *suffix = entry->is_free_running ? "_free_running" : "";
	return family ? tml_arena_printf(arena, "uncore_%s%s", family, suffix) : NULL;
}

/** A name is listed once for each type of core. */
static struct tml_error *add_definitions(const struct tml_catalog_entry *entry,
					 struct tml_arena *arena, struct tml_pmu_names *names)
{
	for (const struct tml_catalog_entry *first = entry; entry; entry = entry->next) {
		if (entry != first && !entry->file->core_pmu)
			continue;
		struct tml_pmu_name name = {
			.name = entry->name,
			.kind = entry->unit ? "uncore" : "core",
			.pmu = pmu_of(entry, arena),
			.brief = entry->brief,
			.details = entry->details,
			.is_deprecated = entry->fields[TML_ENTRY_DEPRECATED],
		};
		TML_TRY(add_name(names, name));
	}
	return NULL;
}

static struct tml_error *add_loaded(struct tml_platform *platform, struct tml_pmu_names *names)
{
	TML_TRY(add_builtins(&platform->arena, names));
	TML_TRY(add_aliases(&platform->devices, names));
	tml_vec_each(entry, &platform->perfmon.catalog.firsts)
		TML_TRY(add_definitions(*entry, &platform->arena, names));
	return NULL;
}

static struct tml_error *warn_if_missing(const struct tml_platform *platform, struct tml_error *err)
{
	if (err && tml_error_code(err) == TML_ERROR_MISSING)
		tml_warn(platform->opts.monitor, "%s", tml_error_message(err));
	return tml_unless_missing(err);
}

struct tml_error *tml_pmu_list_names(struct tml_platform *platform, struct tml_pmu_names *names)
{
	const struct tml_catalog *catalog;
	struct tml_error *err = tml_platform_catalog(platform, true, &catalog);
	// Whoever names a model wants its events, and not a list without them.
	TML_TRY(platform->opts.cpuid ? err : warn_if_missing(platform, err));
	TML_TRY(add_loaded(platform, names));
	err = add_tracepoints(platform, names);
	// A copy of another machine's tree has none, and nothing can be done about that.
	return strcmp(platform->opts.sysfs, "/sys") == 0 ? warn_if_missing(platform, err)
							 : tml_unless_missing(err);
}

static bool matches(const struct tml_pmu_name *name, const char *word)
{
	if (strpbrk(word, "*?"))
		return fnmatch(word, name->name, FNM_CASEFOLD) == 0;
	return strcasestr(name->name, word) || strcasestr(name->brief, word) ||
	       strcasestr(name->details, word);
}

void tml_pmu_names_narrow(struct tml_pmu_names *names, const char *word)
{
	size_t count = 0;
	tml_vec_each(name, &names->list) {
		if (matches(name, word))
			names->list.data[count++] = *name;
	}
	names->list.count = count;
}

/** The nearest names so far, nearest first. */
struct shortlist {
	char typed[TML_MAX_EVENT_NAME + 1];
	const char *names[MAX_SUGGESTIONS + 1];
	size_t distances[MAX_SUGGESTIONS + 1], count;
};

static const char *in_lower_case(const char *name, char room[static TML_MAX_EVENT_NAME + 1])
{
	size_t size = strnlen(name, TML_MAX_EVENT_NAME);
	for (size_t i = 0; i < size; i++)
		room[i] = (char)tolower((unsigned char)name[i]);
	room[size] = '\0';
	return room;
}

static void offer(struct shortlist *list, const char *name)
{
	char room[TML_MAX_EVENT_NAME + 1];
	struct tml_suggestion suggestion = { .typed = list->typed };
	tml_suggestion_offer(&suggestion, in_lower_case(name, room));
	bool is_new = suggestion.best && strcmp(room, list->typed) != 0;
	for (size_t i = 0; i < list->count; i++)
		is_new &= strcmp(list->names[i], name) != 0;
	if (!is_new)
		return;
	size_t place = list->count;
	for (; place && list->distances[place - 1] > suggestion.distance; place--) {
		list->names[place] = list->names[place - 1];
		list->distances[place] = list->distances[place - 1];
	}
	list->names[place] = name;
	list->distances[place] = suggestion.distance;
	list->count += list->count < MAX_SUGGESTIONS;
}

struct tml_error *tml_pmu_suggest(struct tml_platform *platform, const char *typed,
				  struct tml_error *err, bool *ret_has_suggested)
{
	TML_AUTO(tml_vec_deinit) struct tml_pmu_names names = { 0 };
	// What cannot be listed is not suggested, and the error at hand is the one to tell.
	tml_error_destroy(strchr(typed, ':') ? add_tracepoints(platform, &names)
					     : add_loaded(platform, &names));
	struct shortlist list = { .count = 0 };
	in_lower_case(typed, list.typed);
	tml_vec_each(name, &names.list)
		offer(&list, name->name);
	while (list.count && list.distances[list.count - 1] > list.distances[0] + MAX_HANDICAP)
		list.count--;
	for (size_t i = 0; i < list.count; i++) {
		bool is_last = i + 1 == list.count;
		const char *joint = is_last ? " or" : ",";
		err = tml_error_suffix(err, "%s '%s'%s", i ? joint : "; did you mean",
				       list.names[i], is_last ? "?" : "");
	}
	*ret_has_suggested = list.count;
	return err;
}
