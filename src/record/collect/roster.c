#include "record/collect/roster.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "base/decimal.h"
#include "base/file.h"
#include "record/collect/series.h"
#include "record/socket.h"

struct event {
	struct tml_pmu_event resolved;
	const char *tag; /**< Its name in upper case. */
	size_t line;
	size_t place_count; /**< How many of the table's CPUs or sockets have it. */
};

/** The work on one table. */
struct planner {
	struct tml_roster *roster;
	struct tml_roster_part *part;
	const struct tml_collect_table *table;
	const struct tml_series_style *style;
	const struct tml_monitor *monitor;
	const struct tml_topology *topology;
	TML_VEC(struct event) events;
	TML_VEC(uint32_t) places;
	bool has_clash;
	struct tml_buf name;
	struct tml_arena arena;
};

static void planner_deinit(struct planner *planner)
{
	tml_vec_deinit(&planner->events);
	tml_vec_deinit(&planner->places);
	tml_buf_deinit(&planner->name);
	tml_arena_deinit(&planner->arena);
}

static struct tml_error *at_line(const struct tml_roster_part *part, size_t line,
				 struct tml_error *err)
{
	return err ? tml_error_prefix(err, "%s: line %zu: ", part->plugin->path, line) : NULL;
}

#define fail(planner, line, ...) tml_toml_error((planner)->part->plugin->path, line, __VA_ARGS__)

static struct tml_error *add_event(struct planner *planner, struct tml_pmu_event resolved,
				   size_t line)
{
	char *tag = tml_arena_strdup(&planner->arena, resolved.name);
	if (!tag || !tml_vec_push(&planner->events, (struct event){ resolved, tag, line, 0 }))
		return tml_error_nomem();
	for (; *tag; tag++)
		*tag = (char)toupper((uint8_t)*tag);
	return NULL;
}

static struct tml_error *resolve_listed(struct planner *planner,
					const struct tml_resolve_opts *opts)
{
	struct tml_roster_part *part = planner->part;
	TML_AUTO(tml_intern_deinit) struct tml_intern seen = { 0 };
	for (const struct tml_toml *item = planner->table->events->first; item; item = item->next) {
		if (tml_intern_find(&seen, item->text)) {
			tml_warn(planner->monitor, "%s: line %zu: %s is repeated; it counts once",
				 part->plugin->path, item->line, item->text.data);
			continue;
		}
		if (!tml_intern_add(&seen, item->text))
			return tml_error_nomem();
		struct tml_pmu_event event = { .name = "" };
		TML_TRY(at_line(part, item->line,
				tml_pmu_resolve(part->platform, item->text.data, opts, &event)));
		TML_TRY(add_event(planner, event, item->line));
	}
	return NULL;
}

static struct tml_error *resolve_events(struct planner *planner)
{
	const struct tml_collect_table *table = planner->table;
	struct tml_resolve_opts opts = {
		.dialect = TML_DIALECT_TELEGRAF,
		.scope = table->is_uncore ? TML_PMU_SCOPE_UNCORE : TML_PMU_SCOPE_CORE,
	};
	if (table->events)
		return resolve_listed(planner, &opts);
	TML_AUTO(tml_vec_deinit) struct tml_pmu_events all = { 0 };
	TML_TRY(at_line(planner->part, table->line,
			tml_pmu_resolve_all(planner->part->platform, &opts, &all)));
	tml_vec_each(event, &all.list)
		TML_TRY(add_event(planner, *event, table->line));
	return NULL;
}

static uint32_t place_of(const struct planner *planner, const struct tml_cpu_place *cpu)
{
	return planner->table->is_uncore ? cpu->socket : cpu->id;
}

/** The first online CPU that is, or is in, that CPU or socket; or NULL. */
static const struct tml_cpu_place *first_cpu_in(const struct planner *planner, uint32_t place)
{
	const struct tml_topology *topology = planner->topology;
	if (!planner->table->is_uncore)
		return tml_topology_cpu(topology, place);
	for (size_t i = 0; i < topology->cpu_count; i++) {
		if (topology->cpus[i].socket == place)
			return &topology->cpus[i];
	}
	return NULL;
}

static struct tml_error *choose_places(struct planner *planner)
{
	const struct tml_topology *topology = planner->topology;
	struct tml_key_ids listed = planner->table->places;
	if (!tml_vec_reserve(&planner->places, listed.count + topology->cpu_count))
		return tml_error_nomem();
	for (size_t i = 0; i < listed.count; i++) {
		if (!first_cpu_in(planner, listed.items[i]))
			return fail(
				planner, listed.line,
				"%s %u is not online; name those that lscpu lists, or leave the "
				"key out to mean all",
				planner->table->is_uncore ? "socket" : "CPU", listed.items[i]);
		planner->places.data[planner->places.count++] = listed.items[i];
	}
	for (size_t i = 0; !listed.count && i < topology->cpu_count; i++) {
		uint32_t place = place_of(planner, &topology->cpus[i]);
		if (first_cpu_in(planner, place) == &topology->cpus[i])
			planner->places.data[planner->places.count++] = place;
	}
	return NULL;
}

static struct tml_error *add_counter(struct planner *planner, const struct event *event,
				     const struct tml_pmu_instance *instance, uint32_t cpu)
{
	if (++planner->roster->counter_count > TML_ROSTER_MAX_COUNTERS)
		return fail(planner, planner->table->line,
			    "the counters exceed the limit of %s; name fewer events or CPUs",
			    tml_count_label(TML_ROSTER_MAX_COUNTERS).text);
	struct tml_roster_counter counter = {
		.event = event->resolved.text,
		.instance = instance,
		.cpu = cpu,
		.group_size = 1,
		.line = event->line,
		.is_optional = !planner->table->events && !planner->table->is_group,
	};
	return tml_vec_push(&planner->part->counters, counter) ? NULL : tml_error_nomem();
}

/** Gives @p series the name that the planner holds. */
static struct tml_error *keep_name(struct planner *planner, const struct event *event,
				   struct tml_roster_series *series)
{
	struct tml_roster *roster = planner->roster;
	roster->names_size += planner->name.size;
	if (roster->names_size > (size_t)TML_ROSTER_MAX_NAMES_MIB << 20)
		return fail(planner, planner->table->line,
			    "the tags of all lines exceed the limit of %d MiB; shorten them",
			    TML_ROSTER_MAX_NAMES_MIB);
	size_t known = roster->names.texts.count;
	uint32_t id = tml_intern_add(&roster->names, tml_buf_text(&planner->name));
	if (!id)
		return tml_error_nomem();
	series->name = tml_intern_text(&roster->names, id);
	if (id <= known && !planner->has_clash)
		tml_warn(
			planner->monitor,
			"%s: line %zu: %s makes a second series %s, and a database keeps only one; "
			"tell them apart by a tag, such as events_tag",
			planner->part->plugin->path, event->line, event->resolved.text,
			series->name.data);
	planner->has_clash |= id <= known;
	return NULL;
}

/**
 * Adds the series of the counters from @p first_counter on, if there are any.
 * @param unit The name of a box, or "".
 */
static struct tml_error *add_series(struct planner *planner, const struct event *event,
				    uint32_t place, const char *unit, size_t first_counter)
{
	struct tml_roster_series series = { .first_counter = first_counter };
	series.counter_count = planner->part->counters.count - first_counter;
	if (!series.counter_count)
		return NULL;
	char number[TML_DECIMAL_ROOM];
	*tml_decimal_uint(number, place) = '\0';
	const char *unit_type = event->resolved.unit_type;
	struct tml_line_tag tags[TML_SERIES_MAX_OWN_TAGS] = {
		{ "event", event->tag },
		{ "events_tag", planner->table->tag },
		{ planner->table->is_uncore ? "socket" : "cpu", number },
		{ "unit", unit },
		{ "unit_type", unit_type ? unit_type : "" },
	};
	planner->name.size = 0;
	tml_series_put(planner->style, tags, TML_COUNT(tags), &planner->name);
	TML_TRY(tml_buf_check(&planner->name));
	if (!planner->name.size)
		return NULL;
	TML_TRY(keep_name(planner, event, &series));
	return tml_vec_push(&planner->part->series, series) ? NULL : tml_error_nomem();
}

/** Makes the first counter from @p first on the leader of the rest. */
static struct tml_error *form_group(struct planner *planner, size_t first)
{
	struct tml_roster_part *part = planner->part;
	for (size_t i = first + 1; i < part->counters.count; i++) {
		struct tml_roster_counter *member = &part->counters.data[i];
		if (member->instance->attr.pinned)
			return fail(
				planner, member->line,
				"%s is pinned, but does not lead its perf_group; move the D to the "
				"first event",
				member->event);
		member->group_size = 0;
		part->counters.data[first].group_size++;
	}
	return NULL;
}

/** The kernel would refuse these with no hint of the cause. */
static struct tml_error *check_top_down(const struct planner *planner, size_t first)
{
	const struct tml_roster_counter *counters = planner->part->counters.data;
	for (size_t i = first; i < planner->part->counters.count; i++) {
		if (counters[i].instance->constraint.needs_slots &&
		    !(planner->table->is_group && tml_is_slots(counters[first].instance)))
			return fail(planner, counters[i].line,
				    "%s counts only in a group; set perf_group = true, and make "
				    "TOPDOWN.SLOTS the first event",
				    counters[i].event);
	}
	return NULL;
}

/** On a hybrid machine, a CPU counts the events that its type of core has. */
static struct tml_error *plan_cpu(struct planner *planner, uint32_t cpu)
{
	size_t first = planner->part->counters.count;
	tml_vec_each(event, &planner->events) {
		size_t start = planner->part->counters.count;
		for (size_t i = 0; i < event->resolved.instance_count; i++) {
			if (tml_pmu_runs_on(&event->resolved.instances[i], cpu))
				TML_TRY(add_counter(planner, event, &event->resolved.instances[i],
						    cpu));
		}
		event->place_count += planner->part->counters.count > start;
		TML_TRY(add_series(planner, event, cpu, "", start));
	}
	if (planner->table->events)
		TML_TRY(check_top_down(planner, first));
	return planner->table->is_group ? form_group(planner, first) : NULL;
}

/** A box that each die has is opened on each, and those of a socket make one series. */
static struct tml_error *plan_box(struct planner *planner, const struct event *event,
				  const struct tml_pmu_instance *box, uint32_t socket)
{
	size_t first = planner->part->counters.count;
	for (size_t i = 0; i < box->pmu->cpus.count; i++) {
		uint32_t cpu = box->pmu->cpus.ids[i], its_socket = 0;
		TML_TRY(tml_socket_of(planner->topology, box->pmu, cpu, &its_socket));
		if (its_socket == socket)
			TML_TRY(add_counter(planner, event, box, cpu));
	}
	return planner->table->is_aggregated
		       ? NULL
		       : add_series(planner, event, socket, box->pmu->name, first);
}

static struct tml_error *plan_socket(struct planner *planner, uint32_t socket)
{
	tml_vec_each(event, &planner->events) {
		size_t first = planner->part->counters.count;
		for (size_t i = 0; i < event->resolved.instance_count; i++)
			TML_TRY(plan_box(planner, event, &event->resolved.instances[i], socket));
		event->place_count += planner->part->counters.count > first;
		if (planner->table->is_aggregated)
			TML_TRY(add_series(planner, event, socket, "", first));
	}
	return NULL;
}

/** What was asked for by name must not go missing in silence. */
static struct tml_error *check_coverage(const struct planner *planner, const struct event *event)
{
	const char *places = planner->table->is_uncore ? "sockets" : "cores";
	const char *pmu = event->resolved.instances[0].pmu->name;
	if (!event->place_count)
		return fail(planner, event->line,
			    "%s needs the PMU %s, which none of the %s has; name others",
			    event->resolved.text, pmu, places);
	if (event->place_count < planner->table->places.count)
		tml_warn(
			planner->monitor,
			"%s: line %zu: %s needs the PMU %s, so it counts on only %zu of the %zu %s",
			planner->part->plugin->path, event->line, event->resolved.text, pmu,
			event->place_count, planner->places.count, places);
	return NULL;
}

static struct tml_error *plan_table(struct planner *planner)
{
	const struct tml_collect_table *table = planner->table;
	size_t first = planner->part->counters.count;
	TML_TRY(resolve_events(planner));
	TML_TRY(tml_platform_topology(planner->part->platform, &planner->topology));
	TML_TRY(choose_places(planner));
	tml_vec_each(place, &planner->places)
		TML_TRY(table->is_uncore ? plan_socket(planner, *place)
					 : plan_cpu(planner, *place));
	for (size_t i = 0; table->events && i < planner->events.count; i++)
		TML_TRY(check_coverage(planner, &planner->events.data[i]));
	if (planner->part->counters.count == first)
		return fail(
			planner, table->line,
			"there is no %s event that this machine can count; add its file of those "
			"to event_definitions",
			table->is_uncore ? "uncore" : "core");
	return NULL;
}

/** A platform reads a catalogue only if it must, but a wrong path is always worth a word. */
static struct tml_error *open_platform(struct tml_roster *roster, struct tml_roster_part *part,
				       struct tml_platform_opts opts)
{
	const struct tml_toml *definitions = part->plugin->definitions;
	if (!definitions)
		return tml_platform_open(&opts, &part->platform);
	const char **paths = tml_arena_array(&roster->arena, definitions->count, sizeof(*paths));
	if (!paths)
		return tml_error_nomem();
	opts.catalogs = paths;
	opts.catalog_count = definitions->count;
	for (const struct tml_toml *path = definitions->first; path; path = path->next) {
		TML_AUTO(tml_close) int fd = -1;
		uint64_t size;
		TML_TRY(at_line(part, path->line, tml_open_regular(path->text.data, &fd, &size)));
		*paths++ = path->text.data;
	}
	return tml_platform_open(&opts, &part->platform);
}

static struct tml_error *plan_plugin(struct tml_roster *roster,
				     const struct tml_series_style *style,
				     const struct tml_platform_opts *opts)
{
	if (!tml_vec_push(&roster->parts, (struct tml_roster_part){ .plugin = style->plugin }))
		return tml_error_nomem();
	struct tml_roster_part *part = &roster->parts.data[roster->parts.count - 1];
	TML_TRY(open_platform(roster, part, *opts));
	for (size_t i = 0; i < style->plugin->table_count; i++) {
		TML_AUTO(planner_deinit)
		struct planner planner = {
			.roster = roster,
			.part = part,
			.table = &style->plugin->tables[i],
			.style = style,
			.monitor = opts->monitor,
		};
		TML_TRY(plan_table(&planner));
	}
	return NULL;
}

struct tml_error *tml_roster_make(struct tml_roster *roster,
				  const struct tml_collect_config *config,
				  const struct tml_roster_opts *opts)
{
	struct utsname system;
	const char *host = config->agent.hostname;
	if (config->agent.omits_hostname || !opts->has_agent_tags)
		host = NULL;
	else if (!host || !*host)
		host = uname(&system) == 0 ? system.nodename : NULL;
	tml_vec_each(plugin, &config->plugins) {
		struct tml_series_style style;
		tml_series_style_init(&style, config, plugin, host, opts->has_agent_tags);
		TML_TRY(plan_plugin(roster, &style, &opts->platform));
	}
	return NULL;
}

void tml_roster_deinit(struct tml_roster *roster)
{
	tml_vec_each(part, &roster->parts) {
		tml_vec_deinit(&part->counters);
		tml_vec_deinit(&part->series);
		tml_platform_close(part->platform);
	}
	tml_vec_deinit(&roster->parts);
	tml_intern_deinit(&roster->names);
	tml_arena_deinit(&roster->arena);
}
