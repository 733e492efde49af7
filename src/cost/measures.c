#include "cost/measures.h"

#include <ctype.h>
#include <stdio.h>

#include "model/profile.h"

struct binder {
	const struct tml_source *source;
	struct tml_cost_measures *set;
	/** By recording and measure: the one channel that is read for it, plus 1. */
	struct tml_map channels;
	TML_VEC(struct tml_cost_probe) probes; // of the class at hand
};

static void binder_deinit(struct binder *binder)
{
	tml_map_deinit(&binder->channels);
	tml_vec_deinit(&binder->probes);
}

/** Whether @p member is one of the contexts that `lttng add-context -t perf:...` adds. */
static bool is_counter(const struct tml_member *member, enum tml_cost_origin *ret)
{
	bool is_of_thread = tml_after_prefix(member->name, "perf_thread_");
	*ret = is_of_thread ? TML_COST_THREAD_TOTAL : TML_COST_CPU_TOTAL;
	return tml_type_is_integer(member->type) &&
	       (is_of_thread || tml_after_prefix(member->name, "perf_cpu_"));
}

/** Finds the measure by its name, or adds it. */
static struct tml_error *add_measure(const struct binder *binder, struct tml_cost_measure measure,
				     uint32_t *ret)
{
	struct tml_cost_measures *set = binder->set;
	uint32_t id = tml_intern_add(&set->names, tml_text_of(measure.column.name));
	if (id > TML_MAX_COST_MEASURES)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d counters; record fewer",
				     binder->source->path, TML_MAX_COST_MEASURES);
	measure.column.name = tml_intern_text(&set->names, id).data;
	if (!id || (id > set->measures.count && !tml_vec_push(&set->measures, measure)))
		return tml_error_nomem();
	*ret = id - 1;
	return NULL;
}

static struct tml_error *add_context(struct binder *binder, const struct tml_event_class *class,
				     struct tml_field field, enum tml_cost_origin origin)
{
	const char *name = class->scopes[field.scope]->members[field.index].name;
	enum tml_column_kind kind =
		tml_has_suffix(name, "_clock") ? TML_COLUMN_DURATION : TML_COLUMN_COUNT;
	struct tml_cost_probe probe = { .field = field };
	TML_TRY(add_measure(
		binder,
		(struct tml_cost_measure){ { name, kind, 0, "what that context counted" },
					   .origin = origin },
		&probe.measure));
	// Each channel has counters of its own, which count the same from other starts.
	uint64_t key =
		(uint64_t)(class->recording - binder->source->recordings) << 32 | probe.measure;
	uint64_t channel = tml_map_get(&binder->channels, key);
	if (channel && channel != class->channel + 1)
		return NULL;
	return tml_map_set(&binder->channels, key, class->channel + 1) &&
			       tml_vec_push(&binder->probes, probe)
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *add_contexts(struct binder *binder, const struct tml_event_class *class,
				      enum tml_scope scope)
{
	const struct tml_type *fields = class->scopes[scope];
	for (uint32_t i = 0; fields && i < fields->member_count; i++) {
		enum tml_cost_origin origin;
		if (is_counter(&fields->members[i], &origin))
			TML_TRY(add_context(binder, class,
					    (struct tml_field){ scope, i, fields->members[i].type },
					    origin));
	}
	return NULL;
}

static struct tml_field payload_integer(const struct tml_event_class *class, const char *name)
{
	struct tml_field field = tml_class_field(class, TML_SCOPE_PAYLOAD, name);
	return field.type && tml_type_is_integer(field.type) ? field : (struct tml_field){ 0 };
}

/** "cycles:u" becomes "count_cycles_u", which --sort can take and no other column is called. */
static const char *column_name(struct tml_arena *arena, const char *counter)
{
	char *name = tml_arena_printf(arena, "count_%s", counter);
	for (char *c = name; c && *c; c++)
		*c = isalnum((unsigned char)*c) ? *c : '_';
	return name;
}

/** See docs/formats/recording.md. */
static struct tml_error *add_sampled(struct binder *binder, const struct tml_event_class *class,
				     struct tml_cost_class *bound)
{
	bound->sampled_tid = payload_integer(class, "tid");
	bound->sampled_ns = payload_integer(class, "cpu_ns");
	for (size_t i = 0; bound->sampled_tid.type && bound->sampled_ns.type; i++) {
		char key[48];
		snprintf(key, sizeof(key), "count%zu", i);
		struct tml_cost_probe probe = { .field = payload_integer(class, key) };
		snprintf(key, sizeof(key), "counter%zu", i);
		const char *name = tml_recording_property(class->recording, key);
		if (!name || !probe.field.type)
			break;
		snprintf(key, sizeof(key), "counter%zu_unit", i);
		const char *unit = tml_recording_property(class->recording, key);
		bool is_time = unit && strcmp(unit, TML_UNIT_NS) == 0;
		const struct tml_cost_measure measure = {
			{ column_name(&binder->set->arena, name),
			  is_time ? TML_COLUMN_DURATION : TML_COLUMN_COUNT, 0,
			  "what that counter counted in the samples" },
			.origin = TML_COST_SAMPLED,
		};
		if (!measure.column.name)
			return tml_error_nomem();
		TML_TRY(add_measure(binder, measure, &probe.measure));
		if (!tml_vec_push(&binder->probes, probe))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *bind_class(struct binder *binder, size_t class_id)
{
	const struct tml_event_class *class = &binder->source->classes[class_id];
	struct tml_cost_measures *set = binder->set;
	struct tml_cost_class *bound = &set->classes[class_id];
	binder->probes.count = 0;
	TML_TRY(add_contexts(binder, class, TML_SCOPE_COMMON_CONTEXT));
	TML_TRY(add_contexts(binder, class, TML_SCOPE_SPECIFIC_CONTEXT));
	if (tml_recording_is_own(class->recording) && strcmp(class->name, "sample") == 0)
		TML_TRY(add_sampled(binder, class, bound));
	if (!binder->probes.count)
		return NULL;
	tml_vec_each(probe, &binder->probes)
		bound->has_thread_totals |=
			set->measures.data[probe->measure].origin == TML_COST_THREAD_TOTAL;
	bound->emitter = tml_emitter_fields_of(class);
	bound->probe_count = binder->probes.count;
	bound->probes = tml_arena_copy(&set->arena, binder->probes.data,
				       bound->probe_count * sizeof(*bound->probes));
	return bound->probes ? NULL : tml_error_nomem();
}

static struct tml_error *add_time(const struct binder *binder)
{
	TML_AUTO(tml_error_drop) struct tml_error *lack = tml_check_switches(binder->source);
	if (lack)
		return tml_error_code(lack) == TML_ERROR_MISSING ? NULL : TML_TAKE(lack);
	const struct tml_column column = { "cpu_ns", TML_COLUMN_DURATION, 0, "time on a CPU" };
	uint32_t index;
	return add_measure(binder, (struct tml_cost_measure){ column, .origin = TML_COST_TIME },
			   &index);
}

static struct tml_error *add_meters(const struct binder *binder)
{
	const struct tml_source *source = binder->source;
	const struct tml_profile *profile = source->energy ? source->energy : source->profile;
	for (size_t i = 0; profile && i < profile->measures.count; i++) {
		const struct tml_measure *meter = &profile->measures.data[i];
		const struct tml_column column = { meter->name, TML_COLUMN_ENERGY, 0,
						   "its share of that meter's readings" };
		uint32_t index;
		if (meter->readings.count)
			TML_TRY(add_measure(
				binder,
				(struct tml_cost_measure){ column, TML_COST_METERED, meter },
				&index));
	}
	return NULL;
}

/** Whether a counter is best read with the class's events, since what it counts for changes there.
 */
static bool marks_change(const struct tml_source *source, const struct tml_span_rules *rules,
			 size_t class_id)
{
	return rules->classes[class_id].roles ||
	       strcmp(source->classes[class_id].name, "sched_switch") == 0;
}

struct tml_error *tml_cost_measures_bind(const struct tml_source *source,
					 const struct tml_span_rules *rules,
					 struct tml_cost_measures *ret)
{
	*ret = (struct tml_cost_measures){ 0 };
	ret->classes = tml_arena_array(&ret->arena, source->class_count, sizeof(*ret->classes));
	if (!ret->classes)
		return tml_error_nomem();
	TML_AUTO(binder_deinit) struct binder binder = { source, .set = ret };
	TML_TRY(add_time(&binder));
	for (int turn = 0; turn < 2; turn++) {
		for (size_t i = 0; i < source->class_count; i++) {
			if (marks_change(source, rules, i) == (turn == 0))
				TML_TRY(bind_class(&binder, i));
		}
	}
	return add_meters(&binder);
}

struct tml_error *tml_cost_measures_select(struct tml_cost_measures *set,
					   const struct tml_source *source,
					   struct tml_selection *selections)
{
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_cost_class *class = &set->classes[i];
		struct tml_selection *selection = &selections[i];
		if (!class->probe_count)
			continue;
		struct tml_pick *picks = tml_arena_array(
			&set->arena, selection->pick_count + class->probe_count, sizeof(*picks));
		if (!picks)
			return tml_error_nomem();
		for (size_t j = 0; j < selection->pick_count; j++)
			picks[j] = selection->picks[j];
		for (size_t j = 0; j < class->probe_count; j++) {
			struct tml_cost_probe *probe = &class->probes[j];
			probe->slot = selection->slot_count++;
			picks[selection->pick_count++] =
				(struct tml_pick){ probe->field, probe->slot };
		}
		selection->picks = picks;
		selection->wanted = true;
		selection->all_fields |= class->has_thread_totals || class->sampled_tid.type;
	}
	return NULL;
}

void tml_cost_measures_deinit(struct tml_cost_measures *set)
{
	tml_vec_deinit(&set->measures);
	tml_intern_deinit(&set->names);
	tml_arena_deinit(&set->arena);
}

struct tml_cell tml_cost_cell(const struct tml_cost_measure *measure, __int128 amount)
{
	if (measure->meter)
		return tml_measure_cell(measure->meter, amount);
	return tml_cell_if(amount <= UINT64_MAX,
			   tml_cell_as(measure->column.kind, tml_cell_uint((uint64_t)amount)));
}

static bool has_counters(const struct tml_type *fields)
{
	enum tml_cost_origin origin;
	for (size_t i = 0; fields && i < fields->member_count; i++) {
		if (is_counter(&fields->members[i], &origin))
			return true;
	}
	return false;
}

struct tml_error *tml_check_costs(const struct tml_source *source)
{
	if (source->options.energy_logs.count)
		return NULL;
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		if (tml_recording_is_own(class->recording))
			return tml_recording_check_version(class->recording);
		if (has_counters(class->scopes[TML_SCOPE_COMMON_CONTEXT]) ||
		    has_counters(class->scopes[TML_SCOPE_SPECIFIC_CONTEXT]))
			return NULL;
	}
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: it has no counters and no energy; give --energy a log, or record "
			     "them with: lttng add-context --kernel -t perf:cpu:cycles (or "
			     "--userspace -t perf:thread:cycles)",
			     source->path);
}
