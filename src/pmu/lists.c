// Many events at once: lists with groups, and whole catalogues.
#include "pmu/lookup.h"
#include "pmu/omissions.h"
#include "pmu/tracepoints.h"

struct list {
	struct tml_platform *platform;
	const struct tml_resolve_opts *opts;
	struct tml_pmu_events *events;
	const char *text;
};

static struct tml_error *bad_list(const struct list *list, const char *cause)
{
	return tml_error_new(TML_ERROR_QUERY, "events '%.200s': %s; write them as a,{b,c}:u,d",
			     list->text, cause);
}

/** The size up to the first comma or brace that does not stand between slashes. */
static size_t item_size(const char *text)
{
	size_t size = 0;
	for (bool is_inside = false; text[size]; size++) {
		is_inside ^= text[size] == '/';
		if (!is_inside && strchr(",{}", text[size]))
			break;
	}
	return size;
}

size_t tml_pmu_list_item_size(const char *text)
{
	size_t size = item_size(text);
	for (bool is_in_group = false; text[size] && (is_in_group || text[size] != ',');
	     size += 1 + item_size(text + size + 1))
		is_in_group = text[size] != '}';
	return size;
}

static struct tml_error *add_event(const struct list *list, const char *text)
{
	struct tml_pmu_event event;
	TML_TRY(tml_pmu_resolve(list->platform, text, list->opts, &event));
	return tml_vec_push(&list->events->list, event) ? NULL : tml_error_nomem();
}

static struct tml_error *add_tracepoints(const struct list *list, const char *text, size_t size)
{
	TML_AUTO_FREE char *glob = strndup(text, size);
	TML_AUTO(tml_vec_deinit) struct tml_sysfs_names names = { 0 };
	struct tml_error *err =
		glob ? tml_tracepoints_list(list->platform, glob, &names) : tml_error_nomem();
	if (!err && !names.list.count)
		err = tml_error_new(TML_ERROR_QUERY,
				    "no tracepoint matches; see 'tracemill pmu list'");
	if (err)
		return tml_error_prefix(err, "event '%s': ", text);
	tml_vec_each(name, &names.list) {
		const char *one =
			tml_arena_printf(&list->platform->arena, "%s%s", *name, text + size);
		TML_TRY(one ? add_event(list, one) : tml_error_nomem());
	}
	return NULL;
}

/** @p suffix is what follows the braces around it, and is read as more of its qualifiers. */
static struct tml_error *add_item(const struct list *list, struct tml_text item,
				  struct tml_text suffix)
{
	TML_AUTO_FREE char *own = strndup(item.data, item.size);
	if (!own)
		return tml_error_nomem();
	const char *trimmed = tml_trim(own);
	if (!*trimmed)
		return bad_list(list, "an event is missing");
	const char *text = tml_arena_printf(&list->platform->arena, "%s%.*s", trimmed,
					    (int)suffix.size, suffix.data);
	if (!text)
		return tml_error_nomem();
	size_t size = tml_tracepoint_size(text);
	return strcspn(text, "*?") < size ? add_tracepoints(list, text, size)
					  : add_event(list, text);
}

/** The kernel lets only a leader be pinned or exclusive, which then holds for its group. */
static struct tml_error *join_group(const struct tml_pmu_event *leader,
				    struct tml_pmu_event *member)
{
	const struct perf_event_attr *lead = &leader->instances[0].attr;
	for (size_t i = 0; i < member->instance_count; i++) {
		// They are const only to our callers.
		struct perf_event_attr *attr = (struct perf_event_attr *)&member->instances[i].attr;
		if ((attr->pinned && !lead->pinned) || (attr->exclusive && !lead->exclusive))
			return tml_error_new(TML_ERROR_QUERY,
					     "event '%s': only a whole group can be pinned or "
					     "exclusive; write the letter after the braces",
					     member->text);
		attr->pinned = attr->exclusive = false;
	}
	member->group = leader->group;
	return NULL;
}

static struct tml_error *form_group(struct tml_pmu_events *events, size_t first)
{
	struct tml_pmu_event *leader = &events->list.data[first];
	leader->group = 1;
	for (size_t i = first; i-- && leader->group == 1;)
		leader->group += events->list.data[i].group;
	for (size_t i = first + 1; i < events->list.count; i++)
		TML_TRY(join_group(leader, &events->list.data[i]));
	return NULL;
}

/** @p pos is at the opening brace, and ends up after the group's qualifiers. */
static struct tml_error *add_group(const struct list *list, const char **pos)
{
	const char *end = *pos;
	do
		end += 1 + item_size(end + 1);
	while (*end == ',');
	if (*end != '}')
		return bad_list(list, *end ? "a group is inside a group" : "a brace is not closed");
	const char *after = end + 1 + strspn(end + 1, " \t\r\n");
	struct tml_text suffix = { after, item_size(after) };
	if (suffix.size && *suffix.data != ':')
		return bad_list(list, "a comma or a colon must follow a group");
	size_t first = list->events->list.count;
	while (*pos < end) {
		struct tml_text item = { *pos + 1, item_size(*pos + 1) };
		TML_TRY(add_item(list, item, suffix));
		*pos = item.data + item.size;
	}
	*pos = suffix.data + suffix.size;
	return form_group(list->events, first);
}

struct tml_error *tml_pmu_resolve_list(struct tml_platform *platform, const char *text,
				       const struct tml_resolve_opts *opts,
				       struct tml_pmu_events *events)
{
	const struct list list = { platform, opts, events, text };
	const char *pos = text;
	do {
		pos += strspn(pos, " \t\r\n");
		struct tml_text item = { pos, item_size(pos) };
		if (*pos == '{') {
			TML_TRY(add_group(&list, &pos));
		} else if (pos[item.size] != '{' && pos[item.size] != '}') {
			TML_TRY(add_item(&list, item, tml_text_of("")));
			pos += item.size;
		}
		if (*pos && *pos != ',')
			return bad_list(&list, "a brace is out of place");
	} while (*pos++);
	return NULL;
}

/** Consumes @p cause, unless it is about a file and not about the event. */
static struct tml_error *omit(struct tml_omissions *omissions, const char *name,
			      struct tml_error *cause)
{
	if (tml_error_code(cause) != TML_ERROR_QUERY && tml_error_code(cause) != TML_ERROR_MISSING)
		return cause;
	struct tml_error *err = tml_omissions_add(omissions, name, tml_error_message(cause));
	tml_error_destroy(cause);
	return err;
}

static bool is_asked_for(const struct tml_catalog_entry *entry, const struct tml_resolve_opts *opts)
{
	for (; entry; entry = entry->next) {
		const char *core_pmu = entry->file->core_pmu;
		bool is_in_scope =
			opts->scope != (entry->unit ? TML_PMU_SCOPE_CORE : TML_PMU_SCOPE_UNCORE);
		bool is_hidden = opts->dialect == TML_DIALECT_TELEGRAF &&
				 entry->fields[TML_ENTRY_DEPRECATED];
		if (is_in_scope && !is_hidden &&
		    (!opts->core_pmu || !core_pmu || strcmp(opts->core_pmu, core_pmu) == 0))
			return true;
	}
	return false;
}

static struct tml_error *add_entry(const struct list *list, const struct tml_catalog_entry *entry)
{
	struct tml_lookup lookup = { .platform = list->platform, .opts = list->opts };
	struct tml_pmu_event event = { .text = entry->name };
	struct tml_error *err = tml_lookup_entry(&lookup, entry);
	if (!err)
		err = tml_lookup_finish(&lookup, &event);
	tml_vec_deinit(&lookup.instances);
	return err || tml_vec_push(&list->events->list, event) ? err : tml_error_nomem();
}

struct tml_error *tml_pmu_resolve_all(struct tml_platform *platform,
				      const struct tml_resolve_opts *opts,
				      struct tml_pmu_events *events)
{
	const struct list list = { platform, opts, events, "" };
	const struct tml_catalog *catalog;
	TML_TRY(tml_platform_catalog(platform, opts->scope != TML_PMU_SCOPE_CORE, &catalog));
	TML_AUTO(tml_omissions_deinit) struct tml_omissions omissions = { 0 };
	tml_vec_each(entry, &catalog->firsts) {
		struct tml_error *err =
			is_asked_for(*entry, opts) ? add_entry(&list, *entry) : NULL;
		if (err)
			TML_TRY(omit(&omissions, (*entry)->name, err));
	}
	tml_omissions_warn(&omissions, platform->opts.monitor);
	return NULL;
}
